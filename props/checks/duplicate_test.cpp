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

TEST_F(Repeats, AreNotExplainedByAFaultOrAGracefulRevocation) {
  add(Fault{29s, "crash", 40s, 1});
  add(Joining{35s, "r", 1});
  assign(2, {0}, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  EXPECT_THAT(first_example(),
              HasSubstr("delivered at 30.000000 s by instance 1, delivered at 45.000000 s by instance 2"));
}

TEST_F(Repeats, AreExplainedByAShortThrottleOnlyIfACommandCallsTheSendBack) {
  add(Unreachable{29s, 31s, 1, Unreachable::Cause::throttled});
  add(CommandRecorded{29s, "r", CommandRecorded::Kind::resume});
  add(CommandRecorded{29s, "another route", CommandRecorded::Kind::pause});
  add(CommandRecorded{32s, "r", CommandRecorded::Kind::drop, RecordId{7}});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  add(CommandRecorded{29s, "r", CommandRecorded::Kind::drop, RecordId{7}});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByTheSendersCrashUnlessCommittedBeforeIt) {
  change(3, State::killed, 31s);
  change(1, State::killed, 46s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  change(1, State::killed, 31s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  commit(1, 30500ms);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreNotExplainedByACrashBeforeTheFirstDelivery) {
  change(1, State::killed, 20s);
  change(1, State::started, 21s);
  assign(1, {0}, 22s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreExplainedByACrashWhoseLastRequestTheBrokerHandledLater) {
  assign(1, {0}, 2s);
  change(1, State::killed, 29900ms);
  assign(2, {0}, 40s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, NeedOneEventEach) {
  change(1, State::killed, 31s);
  deliver(0, 46s, 2);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  change(2, State::killed, 45500ms);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByThatRecordsLostAnswer) {
  refuse(0, 30s, 30s);
  refuse(1, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  refuse(0, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAConnectionThatBrokeWithTheAnswerOnItsWay) {
  refuse(1, 30100ms, 0s).breaks_connection = true;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  spec.timing.round_trip = 100ms;
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByASlowNetworkOnlyIfARequestCanTimeOut) {
  // Six round trips take 9.6 s, and then 10.2 s. A request may take 10 s.
  add(NetworkSlow{29s, 31s, 800ms});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  add(NetworkSlow{29s, 31s, 850ms});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAnExpulsionOrARefusedCommit) {
  const History before = history;
  change(1, State::expelled, 41s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  history = before;
  add(CommitRefused{31s, "r", 1});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByALaterExpulsionOnlyIfALateRequestGaveThePartitionUp) {
  add(Joining{35s, "r", 1});
  assign(2, {0}, 40s);
  change(1, State::expelled, 46s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  add(Unreachable{35s, 35s, 1, Unreachable::Cause::late_request});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, AMessageThatABlockedRabbitMqHeldPastItsTimeoutMayItselfBeTheRepeat) {
  spec.routes[0].target = Target::amqp;
  spec.routes[0].longest_call = 10s;
  const auto is_repeat_explained = [&](Instant unblocked, Instant repeated) {
    clear_history();
    produce(1);
    AttemptFailed& attempt = refuse(1, 30s, unblocked);
    attempt.until = unblocked;
    attempt.outcome = AttemptFailed::Outcome::unanswered;
    attempt.breaks_connection = attempt.says_not_now = true;
    deliver(1, 35s, 2);
    deliver(1, repeated);
    return std::ranges::count(failed_checks(), "duplicate") == 0;
  };
  EXPECT_TRUE(is_repeat_explained(50s, 50s));
  EXPECT_FALSE(is_repeat_explained(50s, 51s));
  EXPECT_FALSE(is_repeat_explained(39s, 39s));
}

TEST_F(Repeats, AreExplainedByAnUnrecordedExpulsionOnlyIfThePartitionMovedInAFreeze) {
  assign(2, {0}, 10s);
  assign(1, {0}, 25s);
  commit(1, 31s);
  const History before = history;
  for (const Instant thawed : {24s, 26s}) {
    history = before;
    add(Unreachable{15s, thawed, 2, Unreachable::Cause::frozen});
    EXPECT_EQ(failed_checks().empty(), thawed == 26s);
  }
}

TEST_F(Repeats, AreNotExplainedByAnUnrecordedExpulsionFromAnotherPartition) {
  assign(2, {0, 1}, 10s);
  assign(1, {1}, 25s);
  add(Unreachable{15s, 26s, 2, Unreachable::Cause::cut_off});
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreExplainedByAnOutageOnlyIfTheSenderGaveThePartitionUpInIt) {
  outage(31s, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  change(1, State::stopped, 39s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAnOutageInWhichTheSenderJoinedTheRebalanceThatMovedThePartition) {
  const History before = history;
  for (const Instant joined : {20s, 33s, 43s}) {
    history = before;
    outage(29s, 32s);
    add(Joining{joined, "r", 1, {0}});
    assign(1, {1}, 44s);
    assign(2, {0}, 44s);
    EXPECT_EQ(failed_checks().empty(), joined == 33s);
  }
}

TEST_F(Checks, AZombiesDeliveryIsExplainedThoughTheNextOwnerHasCommitted) {
  produce(0);
  add(Unreachable{29s, 60s, 1});
  assign(2, {0}, 40s);
  deliver(0, 41s, 2);
  commit(1, 42s);
  deliver(0, 60s + 1ms, 1);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, AZombieMayRetryItsDeliveryOnlyIfTheAnswerWasLost) {
  produce(0);
  assign(2, {0}, 29s);
  deliver(0, 30s, 2);
  commit(1, 31s);
  add(InstanceChanged{32s, 1, InstanceChanged::State::expelled, "r"});
  deliver(0, 33s, 1);
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0, 34s, 1);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  refuse(0, 33s, 33s).outcome = AttemptFailed::Outcome::answer_lost;
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0, 35s, 1);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Checks, AFreezeExplainsARepeatOnlyIfTheNextOwnerWasStillWaitingForTheHandOver) {
  for (const Instant fetched : {Instant{30s + 100ms}, Instant{34s}}) {
    clear_history();
    produce(0);
    assign(1, {1, 2, 3}, 30s);
    assign(2, {0}, 30s);
    add(Unreachable{31s, 60s, 1});
    add(Fetched{fetched, "r", 0, 0, 1, 2});
    deliver(0, 34s, 2);
    commit(1, 35s);
    deliver(0, 60s + 1ms, 1);
    EXPECT_EQ(std::ranges::count(failed_checks(), "duplicate"), fetched < 31s ? 1 : 0);
  }
}

TEST_F(Repeats, AreNeverExplainedUnderExactlyOnce) {
  change(1, State::killed, 31s);
  spec.routes[0].exactly_once = true;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreCountedAgainstAStatedBound) {
  change(1, State::killed, 31s);
  spec.duplicates = 0;
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  spec.duplicates = 1;
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Checks, ACommitThatGoesBackExplainsARepeatOnlyIfItArrivedLate) {
  produce(0);
  deliver(0);
  commit(1, 31s);
  commit(0, 35s);
  deliver(0, 40s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
  add(Unreachable{35s, 35s, 1, Unreachable::Cause::late_request});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Repeats, AreExplainedByAStopOnlyIfTheSignalEndedTheProgram) {
  InstanceChanged& stop = add(InstanceChanged{31s, 1, State::stopped});
  stop.detail = "ended by SIGTERM";
  EXPECT_THAT(failed_checks(), IsEmpty());
  for (Event& event : history) {
    if (auto* change = std::get_if<InstanceChanged>(&event)) change->detail.clear();
  }
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Repeats, AreExplainedByAStopThatWaitedASessionForItsRebalance) {
  const History before = history;
  for (const Instant stopped : {35s, 38s}) {
    history = before;
    add(Joining{29s, "r", 1, {0}});
    add(StopRequested{31s, 1});
    change(1, State::stopped, stopped);
    assign(2, {0}, 40s);
    EXPECT_EQ(failed_checks().empty(), stopped == 38s);
  }
}

TEST_F(Repeats, AreExplainedByAStopInAnOutageThatLastedASession) {
  const History before = history;
  const auto is_explained = [&](Instant outage_end, Instant asked_to_stop) {
    history = before;
    outage(29s, outage_end);
    add(StopRequested{asked_to_stop, 1});
    change(1, State::stopped, 43s);
    assign(2, {0}, 44s);
    return failed_checks().empty();
  };
  EXPECT_TRUE(is_explained(33s, 30s));
  EXPECT_FALSE(is_explained(31s, 30s));
  EXPECT_FALSE(is_explained(33s, 37s));
}

}  // namespace
}  // namespace tarry::props
