// How the checks treat a subject that filters records out, fans them out, or has no target.

#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

using Outputs = Checks;

TEST_F(Outputs, ARecordIsLostUntilItHasThemAll) {
  produce(0).outputs = 3;
  deliver(0);
  deliver(0);
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
  EXPECT_THAT(first_example(), HasSubstr("with 2 outputs where 3 are expected"));
  deliver(0);
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Outputs, ACrashExplainsOneRepeatOfEachThatWasSent) {
  produce(0).outputs = 3;
  deliver(0, 30s, 1);
  deliver(0, 30s, 1);
  change(1, InstanceChanged::State::killed, 31s);
  for (int output = 0; output < 3; ++output) deliver(0, 45s, 2);
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0, 45s, 2);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Outputs, ARecordThatIsFilteredOutMustNotArriveEvenAfterACrash) {
  produce(0).outputs = 0;
  EXPECT_THAT(failed_checks(), IsEmpty());
  deliver(0);
  change(1, InstanceChanged::State::killed, 31s);
  EXPECT_THAT(failed_checks(), ElementsAre("duplicate"));
}

TEST_F(Outputs, ARouteWithNoTargetMustStillCommit) {
  spec.routes[0].only_consumes = true;
  produce(0);
  end_run(10min);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
  commit(1, 40s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(Outputs, AFailedInvariantIsReportedInItsOwnWords) {
  add(RunEnded{.t = 1min, .failed_invariant = "the balance is wrong"});
  EXPECT_THAT(failed_checks(), ElementsAre("custom"));
  EXPECT_EQ(first_example(), "the balance is wrong");
}

}  // namespace
}  // namespace tarry::props
