#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

/// The route gives up on record 0, which is due at 30 s.
class GivingUp : public Checks {
 protected:
  GivingUp() {
    spec.routes[0].gives_up = true;
    spec.dead_lettered = 1;
    produce(0);
  }

  std::vector<std::string> failed_if_dead_lettered(Instant t) {
    const History before = history;
    deliver(0, t).dead_letter = true;
    std::vector<std::string> names = failed_checks();
    history = before;
    return names;
  }
};

TEST_F(GivingUp, NeedsThatRecordToHaveFailedForLongEnough) {
  spec.routes[0].give_up_after = 20s;
  refuse(1, 30s, never);
  EXPECT_THAT(failed_if_dead_lettered(90s), ElementsAre("give-up"));
  refuse(0, 35s, never);
  EXPECT_THAT(failed_if_dead_lettered(55s - 1us), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_dead_lettered(55s), IsEmpty());
  spec.dead_lettered = 0;
  EXPECT_THAT(failed_if_dead_lettered(55s), ElementsAre("give-up"));
}

TEST_F(GivingUp, NeedsEveryAttemptToHaveBeenMade) {
  spec.routes[0].max_attempts = 3;
  refuse(0, 30s, never);
  refuse(0, 31s, never);
  EXPECT_THAT(failed_if_dead_lettered(40s), ElementsAre("give-up"));
  refuse(0, 32s, never);
  EXPECT_THAT(failed_if_dead_lettered(40s), IsEmpty());
}

TEST_F(GivingUp, CountsAnOutageInWhichAttemptsCouldNotBeSeen) {
  spec.routes[0].give_up_after = 20s;
  add(Unreachable{35s, 60s, 1, Unreachable::Cause::cut_off});
  EXPECT_THAT(failed_if_dead_lettered(54s), ElementsAre("give-up"));
  EXPECT_THAT(failed_if_dead_lettered(55s), IsEmpty());
}

TEST_F(GivingUp, IsRightAtOnceForARejectedRecordButNotForItsNeighbours) {
  AttemptFailed& attempt = refuse(1, 30s, never);
  attempt.outcome = AttemptFailed::Outcome::rejected;
  attempt.bystanders = {RecordId{0}};
  EXPECT_THAT(failed_if_dead_lettered(31s), ElementsAre("give-up"));
  refuse(0, 30s, never).outcome = AttemptFailed::Outcome::rejected;
  EXPECT_THAT(failed_if_dead_lettered(31s), IsEmpty());
}

TEST_F(GivingUp, ByDroppingNeedsAReasonToo) {
  spec.dead_lettered = 0;
  add(Dropped{31s, RecordId{0}, "r"});
  EXPECT_THAT(failed_checks(), ElementsAre("give-up"));
}

TEST_F(Checks, ADeadLetterTopicHoldsUpAFailedRecordOnlyIfALaterOwnerDeliversIt) {
  spec.routes[0].dead_letter = "dead";
  produce(0);
  refuse(0, 30s, 31s);
  add(LeaderAway{20s, 100s, "dead"});
  deliver(0, 101s);
  EXPECT_THAT(failed_checks(), ElementsAre("late"));
  assign(2, {0}, 100s);
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(GivingUp, IsOwedSoARejectedRecordIsNotHeld) {
  spec.dead_lettered = 0;
  refuse(0, 30s, never).outcome = AttemptFailed::Outcome::rejected;
  EXPECT_THAT(failed_checks(), ElementsAre("loss"));
}

}  // namespace
}  // namespace tarry::props
