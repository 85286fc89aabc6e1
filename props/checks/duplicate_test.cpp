#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

using State = InstanceChanged::State;

/// Instance 1 delivers a record at 30 s, and instance 2 repeats it at 45 s.
class Repeats : public Checks {
 protected:
  void SetUp() override {
    produce(0);
    deliver(0, 30s, 1);
    deliver(0, 45s, 2);
  }
};

TEST_F(Repeats, AreNotExplainedByAFaultThatLosesNoAckOrCommit) {
  fault(29s, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  EXPECT_THAT(first_example(),
              HasSubstr("delivered at 30.000000 s by instance 1, delivered at 45.000000 s by instance 2"));
}

TEST_F(Repeats, AreExplainedByTheSendersCrashUnlessCommittedBeforeIt) {
  fault(31s, 31s, {.may_lose_commits = true}).instance = 3;
  fault(46s, 46s, {.may_lose_commits = true});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  fault(31s, 31s, {.may_lose_commits = true});
  EXPECT_THAT(failed_checks(), IsEmpty());
  commit(1, 30500ms);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreExplainedByALostAnswer) {
  fault(31s, 50s, {.may_lose_acks = true});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  fault(28s, 29s, {.may_lose_acks = true});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  fault(28s, 29s, {.may_lose_acks = true, .max_transit_time = 1s});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByOneRoutesLostAnswersOnlyOnThatRoute) {
  fault(29s, 31s, {.routes_with_lost_acks = {"other"}});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  fault(29s, 31s, {.routes_with_lost_acks = {"r"}});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAnOutageOnlyIfTheSenderWasExpelled) {
  fault(31s, 40s, {.may_expel = true});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  add(InstanceChanged{41s, 1, State::expelled, "r"});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAStopOnlyInAnOutageThatLastsASession) {
  add(InstanceChanged{32s, 1, State::stopped});
  fault(31s, 33s, {.may_expel = true});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  fault(31s, 44s, {.may_expel = true, .outlasts_session = true});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, NoFaultExplainsARepeatUnderExactlyOnce) {
  produce(0);
  deliver(0);
  fault(31s, 31s, {.may_lose_commits = true});
  deliver(0, 40s, 2);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.routes[0].exactly_once = true;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreCountedAgainstAStatedBound) {
  fault(31s, 31s, {.may_lose_commits = true});
  spec.duplicates = 0;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  spec.duplicates = 1;
  EXPECT_THAT(failed_checks(), IsEmpty());
}

}  // namespace
}  // namespace tarry::props
