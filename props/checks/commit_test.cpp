#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

class CommitCheck : public Checks {
 protected:
  CommitCheck() { spec.commit_lag = 5s; }

  /// The checks that would fail if the offset were committed at `t`. The history is unchanged.
  std::vector<std::string> failed_if_committed(std::int64_t offset, Instant t) {
    const History before = history;
    commit(offset, t);
    std::vector<std::string> names = failed_checks();
    history = before;
    return names;
  }
};

TEST_F(CommitCheck, ADeliveredRecordMustBeCommittedWithinTheLag) {
  produce(0);
  deliver(0);
  EXPECT_THAT(failed_if_committed(1, 35s), IsEmpty());
  EXPECT_THAT(failed_if_committed(1, 35s + 1us), ElementsAre("commit"));
}

TEST_F(CommitCheck, ACommitThatNeverComesFailsOnceTheRunHasOutlastedTheLag) {
  produce(0);
  deliver(0);
  end_run(35s);
  EXPECT_THAT(failed_checks(), IsEmpty());
  end_run(36s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
}

TEST_F(CommitCheck, TheLagCountsFromTheLastOfTheEarlierRecordsInThePartition) {
  produce(0, 20s, "slow").timestamp = 40s;
  produce(1, 21s, "quick").timestamp = 20s;
  deliver(1, 30s);
  deliver(0, 50s);
  EXPECT_THAT(failed_if_committed(2, 55s), IsEmpty());
  EXPECT_THAT(failed_if_committed(2, 56s), ElementsAre("commit"));
}

TEST_F(CommitCheck, ARecordInAnotherPartitionIsNoReasonToWait) {
  produce(0, 20s, "slow").timestamp = 40s;
  produce(1, 20s, "quick", 1);
  deliver(1, 30s);
  deliver(0, 50s);
  add(Committed{50s, "r", 1, 1, 1});
  EXPECT_THAT(failed_if_committed(1, 50s), ElementsAre("commit"));
}

TEST_F(CommitCheck, TheLagCountsAnewAfterEachObstacleThatItRunsInto) {
  produce(0);
  deliver(0);
  outage(36s, 36s);
  EXPECT_THAT(failed_if_committed(1, 37s), ElementsAre("commit"));
  outage(34s, 34s);
  outage(48s, 48s);
  EXPECT_THAT(failed_if_committed(1, 61s), IsEmpty());
  EXPECT_THAT(failed_if_committed(1, 62s), ElementsAre("commit"));
}

TEST_F(CommitCheck, AFailingSendHoldsUpOnlyTheCommitsOfAPartitionWithARecordInDoubt) {
  produce(0);
  deliver(0);
  produce(1, 20s, "stuck", 1);
  refuse(1, 30s, 30s).sequence_partition = 0;
  deliver(1, 32s);
  add(Committed{32s, "r", 1, 1, 1});
  EXPECT_THAT(failed_if_committed(1, 40s), ElementsAre("commit"));
  refuse(0, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  EXPECT_THAT(failed_if_committed(1, 40s), IsEmpty());
}

TEST_F(CommitCheck, AFailingSendHoldsUpTheCommitOfARecordThatACrashLeftInDoubt) {
  for (const int crashed : {1, 2}) {
    clear_history();
    produce(0);
    deliver(0);
    change(crashed, InstanceChanged::State::killed, 31s);
    change(crashed, InstanceChanged::State::started, 31s);
    assign(1, {0, 1, 2, 3}, 32s);
    produce(1, 23s, "stuck", 1);
    AttemptFailed& attempt = refuse(1, 33s, 60s);
    attempt.until = 60s;
    attempt.sequence_partition = 0;
    deliver(1, 61s);
    add(Committed{61s, "r", 1, 1, 1});
    EXPECT_EQ(failed_if_committed(1, 62s),
              crashed == 1 ? std::vector<std::string>{} : std::vector<std::string>{"commit"});
  }
}

TEST_F(CommitCheck, ARecordInDoubtHoldsUpNoCommitOnceItIsCommitted) {
  produce(0);
  deliver(0);
  refuse(0, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  commit(1, 31s);
  produce(1, 90s);
  deliver(1, 100s);
  produce(2, 90s, "stuck", 1);
  refuse(2, 100s, 100s).sequence_partition = 0;
  deliver(2, 102s);
  add(Committed{102s, "r", 1, 1, 1});
  EXPECT_THAT(failed_if_committed(2, 104s), IsEmpty());
  EXPECT_THAT(failed_if_committed(2, 110s), ElementsAre("commit"));
}

TEST_F(CommitCheck, TheLagCountsFromARepeatOnlyIfTheCommitWasNotOverdueAtTheCrash) {
  for (const Instant crash : {Instant{34s}, Instant{36s}}) {
    clear_history();
    produce(0);
    deliver(0);
    change(1, InstanceChanged::State::killed, crash);
    change(1, InstanceChanged::State::started, 37s);
    assign(1, {0, 1, 2, 3}, 38s);
    deliver(0, 100s);
    EXPECT_EQ(failed_if_committed(1, 105s).empty(), crash == 34s);
    EXPECT_THAT(failed_if_committed(1, 106s), ElementsAre("commit"));
  }
}

TEST_F(CommitCheck, ADroppedRecordInDoubtWaitsWhileEarlierRecordsKeepArriving) {
  spec.skipped_checks = {"late"};
  const auto failed_if = [&](int skipped, int crashed, Duration gap, int deliverer = 1) {
    clear_history();
    produce(0);
    deliver(0);
    add(CommandRecorded{31s, "r", CommandRecorded::Kind::drop, RecordId(skipped)});
    change(crashed, InstanceChanged::State::killed, 31s);
    change(crashed, InstanceChanged::State::started, 31s);
    assign(1, {0, 1, 2, 3}, 32s);
    for (int id = 1; id <= 10; ++id) {
      produce(id, 19s, "earlier", 1);
      deliver(id, 32s + (id * gap)).instance = deliverer;
      add(Committed{32s + (id * gap), "r", 1, id, 1});
    }
    return failed_if_committed(1, 33s + (10 * gap));
  };
  EXPECT_THAT(failed_if(0, 1, 4s), IsEmpty());
  EXPECT_THAT(failed_if(99, 1, 4s), ElementsAre("commit"));
  EXPECT_THAT(failed_if(0, 2, 4s), ElementsAre("commit"));
  EXPECT_THAT(failed_if(0, 1, 6s), ElementsAre("commit"));
  EXPECT_THAT(failed_if(0, 1, 4s, /*deliverer=*/2), ElementsAre("commit"));
}

TEST_F(CommitCheck, ARefusedRepeatHoldsUpOnlyItsOwnRecordAndLaterOnes) {
  for (const int id : {0, 1, 2}) produce(id, 20s, "key" + std::to_string(id));
  for (const int id : {0, 1, 2}) deliver(id);
  refuse(1, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  refuse(1, 31s, never).outcome = AttemptFailed::Outcome::rejected;
  end_run(600s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
  EXPECT_THAT(failed_if_committed(1, 32s), IsEmpty());
}

TEST_F(CommitCheck, ARefusedRepeatDoesNotExcuseACommitThatWasOverdueAlready) {
  produce(0);
  deliver(0);
  refuse(0, 30s, 30s).outcome = AttemptFailed::Outcome::answer_lost;
  refuse(0, 40s, never).outcome = AttemptFailed::Outcome::rejected;
  end_run(600s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
}

TEST_F(CommitCheck, ARefusedRepeatOfAnAcknowledgedRecordIsNoExcuse) {
  produce(0);
  deliver(0);
  refuse(0, 31s, never).outcome = AttemptFailed::Outcome::rejected;
  end_run(600s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
}

TEST_F(CommitCheck, AScheduleMustLeaveTheStore) {
  spec.routes[0].scheduled = true;
  produce(0).due = 30s;
  commit(1, 21s);
  deliver(0);
  end_run(60s);
  EXPECT_THAT(failed_checks(), ElementsAre("commit"));
  add(Released{31s, RecordId{0}, "r"});
  EXPECT_THAT(failed_checks(), IsEmpty());
}

TEST_F(CommitCheck, TheExampleNamesTheGroupThatTheSubjectUsedInstead) {
  spec.routes[0].group = "expected";
  produce(0);
  deliver(0);
  add(CommittedInOtherGroup{30s, "r", "actual", 2});
  end_run(60s);
  EXPECT_THAT(
      first_example(),
      HasSubstr(R"(instance 2 commits in the group "actual", but the route's `group` is "expected")"));
}

}  // namespace
}  // namespace tarry::props
