#include "engine/core/delay/fixed_delay_policy.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr PartitionId only{0};

/// Drives a forwarder that owns one partition, and writes its actions down as words.
class ForwarderTest : public testing::Test {
 protected:
  void start(Ordering ordering = Ordering::key, std::size_t hold_bytes = 1 << 20) {
    forwarder = FixedDelayPolicy{{.delay = 10s,
                                  .dispatch = {.ordering = ordering},
                                  .hold_bytes = hold_bytes,
                                  .cancel_sends_after = 2s,
                                  .give_up_after = 18s}};
    forwarder.assigned(only, std::nullopt);
  }
  void SetUp() override { start(); }

  void fetch(std::int64_t offset, Duration timestamp = 0s, Bytes key = "k") {
    forwarder.fetched(only, {.offset = {offset}, .timestamp = WallTime{timestamp}, .key = std::move(key)},
                      log_end, now);
  }
  void acknowledge(std::int64_t offset) { forwarder.finished({send_ids.at(offset), Outcome::accepted}, now); }
  void fail(std::int64_t offset) { forwarder.finished({send_ids.at(offset), Outcome::requeued}, now); }
  void revoke() { forwarder.revoked(std::array{only}, now); }
  void finish_commit(CommitOutcome outcome = CommitOutcome::stored) {
    forwarder.commit_finished(outcome, now);
  }

  std::vector<std::string> at(Duration time) {
    now = {WallTime{time}, SteadyTime{time}};
    std::vector<std::string> words;
    while (const auto action = forwarder.next_action(now)) {
      words.push_back(std::visit([this](const auto& what) { return this->describe(what); }, *action));
    }
    return words;
  }

  /// Fetches these offsets, and runs until they are sent.
  void send(std::initializer_list<std::int64_t> offsets) {
    for (const std::int64_t offset : offsets) fetch(offset);
    ASSERT_EQ(at(10s).size(), offsets.size());
  }

  FixedDelayPolicy forwarder{{}};
  Now now{};
  Offset log_end{};
  std::map<std::int64_t, SendId> send_ids;

 private:
  std::string describe(const Send& send) {
    send_ids[send.id.offset.value] = send.id;
    return "send " + std::to_string(send.id.offset.value) +
           (send.partitions ? " of " + std::to_string(*send.partitions) : "");
  }
  static std::string describe(const Commit& commit) {
    const Checkpoint& checkpoint = commit.checkpoints.at(only);
    std::string text = "commit " + std::to_string(checkpoint.offset.value);
    for (const auto& [begin, end] : checkpoint.finished) {
      text += " +" + std::to_string(begin.value) + ".." + std::to_string(end.value);
    }
    for (const auto& [from, partitions] : checkpoint.target_counts) {
      text += " " + std::to_string(from.value) + ":" + std::to_string(partitions);
    }
    return checkpoint.drain_heartbeat != 0 ? text + " busy" : text;
  }
  static std::string describe(CancelSends /*cancel_sends*/) { return "recall"; }
  static std::string describe(DescribeSource /*survey*/) { return "survey"; }
  static std::string describe(const MisplacedRecord& /*misplaced*/) { return "misplaced"; }
  static std::string describe(const BackgroundRequest& /*background_request*/) { return "errand"; }
  static std::string describe(const ScheduleEvent& /*notice*/) { return "notice"; }
  static std::string describe(Pause /*pause*/) { return "pause"; }
  static std::string describe(Resume /*resume*/) { return "resume"; }
  static std::string describe(Unassign release) { return release.clean ? "release" : "abandon"; }
};

TEST_F(ForwarderTest, SendsAtTheDueTimeAndNotBefore) {
  fetch(0, 1500ms);
  EXPECT_EQ(forwarder.time_to_next_action(now), 11500ms);
  EXPECT_THAT(at(11500ms - 1us), IsEmpty());
  EXPECT_THAT(at(11500ms), ElementsAre("send 0"));
  EXPECT_EQ(forwarder.time_to_next_action(now), std::nullopt);
}

TEST_F(ForwarderTest, CountsTheDelayFromArrivalWhenThereIsNoTimestamp) {
  at(5s);
  forwarder.fetched(only, {.offset = {0}}, log_end, now);
  EXPECT_EQ(forwarder.time_to_next_action(now), 10s);
}

TEST_F(ForwarderTest, UnderKeyOrderARecordWaitsOnlyForItsOwnKey) {
  fetch(0, 5s, "a");
  fetch(1, 0s, "b");
  fetch(2, 0s, "a");
  fetch(3, 5s, std::nullopt);
  fetch(4, 0s, std::nullopt);
  EXPECT_THAT(at(10s), ElementsAre("send 1", "send 4"));
  EXPECT_THAT(at(15s), ElementsAre("send 0", "send 2", "send 3"));
}

TEST_F(ForwarderTest, UnderPartitionOrderARecordWaitsForAllBeforeIt) {
  start(Ordering::partition);
  fetch(0, 5s, "a");
  fetch(1, 0s, "b");
  EXPECT_THAT(at(10s), IsEmpty());
  EXPECT_THAT(at(15s), ElementsAre("send 0", "send 1"));
}

TEST_F(ForwarderTest, WithNoOrderARecordWaitsForNothing) {
  start(Ordering::none);
  fetch(0, 5s);
  fetch(1, 0s);
  EXPECT_THAT(at(10s), ElementsAre("send 1"));
}

TEST_F(ForwarderTest, CommitsUpToTheLowestUnfinishedOffset) {
  send({0, 1, 2});
  acknowledge(1);
  EXPECT_THAT(at(10s), ElementsAre("commit 0 +1..2"));
  finish_commit();
  acknowledge(0);
  EXPECT_THAT(at(10199ms), IsEmpty());
  EXPECT_THAT(at(10200ms), ElementsAre("commit 2"));
}

TEST_F(ForwarderTest, CommitsAcrossGapsInTheOffsets) {
  send({3, 7, 20});
  acknowledge(3);
  acknowledge(20);
  EXPECT_THAT(at(10s), ElementsAre("commit 7 +8..21"));
  finish_commit();
  acknowledge(7);
  EXPECT_THAT(at(11s), ElementsAre("commit 21"));
}

TEST_F(ForwarderTest, SkipsWhatAnEarlierOwnerFinishedAndPassesOnWhatItHasNotReached) {
  forwarder.lost(std::array{only});
  forwarder.assigned(only, Checkpoint{{5}, {{{6}, {8}}, {{20}, {22}}}});
  for (const int offset : {5, 6, 7, 8}) fetch(offset);
  EXPECT_THAT(at(10s), ElementsAre("send 5", "send 8"));
  acknowledge(8);
  EXPECT_THAT(at(10s), ElementsAre("commit 5 +6..9 +20..22"));
}

TEST_F(ForwarderTest, IgnoresARecordThatIsFetchedAgain) {
  send({0, 1});
  fetch(0);
  fetch(1);
  EXPECT_THAT(at(20s), IsEmpty());
}

TEST_F(ForwarderTest, CommitsAnEndThatHoldsNoRecord) {
  forwarder.caught_up(only, {9});
  EXPECT_THAT(at(0s), ElementsAre("commit 9"));
}

TEST_F(ForwarderTest, SendsAKeysNextRecordOnlyOnceADropIsCommitted) {
  forwarder =
      FixedDelayPolicy{{.dispatch = {.on_give_up = GiveUp::drop, .concurrency = 4}, .hold_bytes = 1 << 20}};
  forwarder.assigned(only, std::nullopt);
  for (const int offset : {0, 1}) fetch(offset);
  at(0s);
  forwarder.finished({send_ids.at(0), Outcome::refused}, now);
  EXPECT_THAT(at(0s), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(0s), ElementsAre("send 1"));
}

TEST_F(ForwarderTest, ReadsWhatItHeldAgainWhenTheLogIsCutShort) {
  for (const int offset : {5, 6, 7}) fetch(offset);
  EXPECT_EQ(forwarder.rewound(only, {7}), Offset{5});
  EXPECT_EQ(forwarder.rewound(only, {0}), Offset{0});
  revoke();
  EXPECT_EQ(forwarder.rewound(only, {0}), std::nullopt);
}

TEST_F(ForwarderTest, RefillsBesideStuckRecordsThatTakeMoreThanHalfItsShare) {
  start(Ordering::key, 4 * memory_footprint({.key = "k"}));
  for (const int offset : {0, 1, 2}) fetch(offset);
  fetch(3, 0s, "b");
  at(10s);
  acknowledge(3);
  for (const int offset : {2, 1}) fail(offset);
  forwarder.finished({send_ids.at(0), Outcome::failed}, now);
  EXPECT_THAT(at(10s), testing::Contains("resume"));
}

TEST_F(ForwarderTest, CommitsAPositionAgainEveryHour) {
  forwarder.caught_up(only, {9});
  at(0s);
  finish_commit();
  EXPECT_THAT(at(59min), IsEmpty());
  EXPECT_THAT(at(1h), ElementsAre("commit 9"));
}

TEST_F(ForwarderTest, CountsTheDelayFromArrivalWhenTheTimestampIsFarAhead) {
  fetch(0, 1h + 1ms, "a");
  fetch(1, 1h, "b");
  EXPECT_THAT(at(10s), ElementsAre("send 0"));
}

TEST_F(ForwarderTest, ATransactionsCommitCountsItsSendsAsFinishedOnlyIfItHappens) {
  forwarder =
      FixedDelayPolicy{{.dispatch = {.transactional = true}, .hold_bytes = 1 << 20, .give_up_after = 18s}};
  forwarder.assigned(only, std::nullopt);
  fetch(0, 5s, "later");
  for (const int offset : {1, 2}) fetch(offset);
  EXPECT_THAT(at(0s), ElementsAre("send 1", "send 2", "commit 0 +1..3"));
  EXPECT_THAT(at(5s), IsEmpty());
  for (const int offset : {1, 2}) fail(offset);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(6s), ElementsAre("send 1", "send 2", "send 0", "commit 3"));
  revoke();
  for (const int offset : {0, 1, 2}) fail(offset);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(7s), ElementsAre("release"));
}

TEST_F(ForwarderTest, ASuspectHasATransactionToItself) {
  forwarder = FixedDelayPolicy{{.dispatch = {.transactional = true}, .hold_bytes = 1 << 20}};
  forwarder.assigned(only, std::nullopt);
  fetch(0, 0s, "a");
  fetch(1, 0s, "b");
  at(0s);
  forwarder.finished({send_ids.at(0), Outcome::batch_failed}, now);
  fail(1);
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(1s), ElementsAre("send 1", "commit 0 +1..2"));
  acknowledge(1);
  finish_commit();
  EXPECT_THAT(at(1s), ElementsAre("send 0", "commit 2"));
}

TEST_F(ForwarderTest, AHandOverWaitsForACallHoweverLongItTakes) {
  forwarder = FixedDelayPolicy{{.dispatch = {.concurrency = 4}, .hold_bytes = 1 << 20, .give_up_after = 18s}};
  forwarder.assigned(only, std::nullopt);
  send({0});
  revoke();
  for (const Duration time : {1h, 2h}) {
    EXPECT_THAT(at(time), ElementsAre("commit 0 busy"));
    finish_commit();
    EXPECT_THAT(at(time), IsEmpty());
  }
  acknowledge(0);
  EXPECT_THAT(at(2h), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(2h), ElementsAre("release"));
}

TEST_F(ForwarderTest, PausesWhenItsShareIsFullAndResumesOnceAtHalf) {
  start(Ordering::key, 4 * memory_footprint({.key = "k"}));
  for (const int offset : {0, 1, 2}) fetch(offset);
  EXPECT_THAT(at(0s), IsEmpty());
  fetch(3);
  EXPECT_THAT(at(10s), ElementsAre("pause", "send 0", "send 1", "send 2", "send 3"));
  forwarder.hold_commits(true);
  acknowledge(0);
  EXPECT_THAT(at(10s), IsEmpty());
  for (const int offset : {1, 2, 3}) acknowledge(offset);
  EXPECT_THAT(at(10s), ElementsAre("resume"));
}

TEST_F(ForwarderTest, HoldsItsIntakeBrieflyRatherThanPauseABacklogThatDrains) {
  constexpr int share = 300;
  start(Ordering::key, share * memory_footprint({.key = "k"}));
  forwarder.hold_commits(true);
  for (int offset = 0; offset < share - 1; ++offset) fetch(offset);
  at(10s);
  fetch(share - 1);
  EXPECT_THAT(at(10s), ElementsAre("send 299"));
  EXPECT_FALSE(forwarder.takes_records(now));
  acknowledge(0);
  EXPECT_TRUE(forwarder.takes_records(now));

  fetch(share);
  at(10s);
  EXPECT_EQ(forwarder.time_to_next_action(now), 250ms);
  at(10250ms);
  EXPECT_TRUE(forwarder.takes_records(now));
  fetch(share + 1);
  EXPECT_THAT(at(10250ms), ElementsAre("pause", "send 301"));
}

TEST_F(ForwarderTest, HandsOverByDrainingThenCommittingThenReleasing) {
  send({0});
  fetch(1, 1s);
  revoke();
  EXPECT_THAT(at(11s), ElementsAre("commit 0 busy"));
  finish_commit();
  EXPECT_THAT(at(11s), IsEmpty());
  acknowledge(0);
  EXPECT_THAT(at(11s), ElementsAre("commit 1"));
  finish_commit();
  EXPECT_THAT(at(11s), ElementsAre("release"));
}

TEST_F(ForwarderTest, RecallsSendsThatHoldUpAHandOverAndCommitsThoseThatWentThrough) {
  send({0, 1});
  revoke();
  EXPECT_THAT(at(11500ms), ElementsAre("commit 0 busy"));
  finish_commit();
  EXPECT_EQ(forwarder.time_to_next_action(now), 500ms);
  EXPECT_THAT(at(12s), ElementsAre("recall"));
  fail(0);
  acknowledge(1);
  EXPECT_THAT(at(12s), ElementsAre("commit 0 +1..2"));
  finish_commit();
  EXPECT_THAT(at(20s), ElementsAre("release"));
}

TEST_F(ForwarderTest, APartitionThatStaysGoesOnWhileARecalledSendIsUnanswered) {
  constexpr PartitionId staying{1};
  forwarder.assigned(staying, std::nullopt);
  send({0});
  forwarder.fetched(staying, {.offset = {7}, .timestamp = now.wall - 10s, .key = "other"}, {8}, now);
  revoke();
  EXPECT_THAT(at(12s), ElementsAre("recall", "send 7", testing::StartsWith("commit")));
  forwarder.finished({send_ids.at(7), Outcome::requeued}, now);
  EXPECT_THAT(at(12s), ElementsAre("send 7"));
}

TEST_F(ForwarderTest, RetriesTheLastCommitUntilTheHandOverRunsOutOfTime) {
  send({0});
  acknowledge(0);
  revoke();
  for (const Duration time : {10s, 11s}) {
    EXPECT_THAT(at(time), ElementsAre("commit 1"));
    finish_commit(CommitOutcome::failed);
  }
  EXPECT_THAT(at(28s), ElementsAre("abandon"));
}

TEST_F(ForwarderTest, GivesAGroupThatKeepsRejoiningMoreTimeButNotForEver) {
  send({0});
  forwarder.hold_commits(true);
  acknowledge(0);
  revoke();
  for (const Duration time : {28s, 46s, 64s}) {
    forwarder.rejoined();
    EXPECT_THAT(at(time), IsEmpty());
  }
  forwarder.rejoined();
  EXPECT_THAT(at(82s), ElementsAre("abandon"));
}

TEST_F(ForwarderTest, AbandonsAHandOverAtOnceWhenExpelled) {
  send({0});
  acknowledge(0);
  revoke();
  at(10s);
  finish_commit(CommitOutcome::expelled);
  EXPECT_THAT(at(10s), ElementsAre("abandon"));
}

TEST_F(ForwarderTest, SpreadsOverAGrownTargetOnlyWhatIsNewAndOnlyOnceThatIsCommitted) {
  forwarder = FixedDelayPolicy{
      {.dispatch = {.ordering = Ordering::partition}, .pins_target_partitions = true, .hold_bytes = 1 << 20}};
  forwarder.target_has(6);
  forwarder.assigned(only, Checkpoint{.offset = {0}, .target_counts = {{{0}, 4}}});
  log_end = {2};
  for (const int offset : {0, 1, 2}) fetch(offset);
  EXPECT_THAT(at(0s), ElementsAre("send 0 of 4", "send 1 of 4", "commit 0 0:4 2:6"));
  finish_commit(CommitOutcome::failed);
  EXPECT_THAT(at(1s), ElementsAre("commit 0 0:4 2:6"));
  finish_commit();
  acknowledge(0);
  acknowledge(1);
  EXPECT_THAT(at(2s), ElementsAre("send 2 of 6", "commit 2 2:6"));
}

TEST_F(ForwarderTest, DropsALayoutThatWasForALargerTarget) {
  forwarder = FixedDelayPolicy{
      {.dispatch = {.ordering = Ordering::partition}, .pins_target_partitions = true, .hold_bytes = 1 << 20}};
  forwarder.target_has(2);
  forwarder.assigned(only, Checkpoint{.offset = {0}, .target_counts = {{{0}, 4}}});
  fetch(0);
  EXPECT_THAT(at(0s), ElementsAre("commit 0 0:2"));
  finish_commit();
  EXPECT_THAT(at(0s), ElementsAre("send 0 of 2"));
}

TEST_F(ForwarderTest, HoldsCommitsWhileTheGroupIsJoining) {
  send({0});
  forwarder.hold_commits(true);
  acknowledge(0);
  EXPECT_THAT(at(20s), IsEmpty());
  forwarder.hold_commits(false);
  EXPECT_THAT(at(20s), ElementsAre("commit 1"));
}

TEST_F(ForwarderTest, AnAcknowledgementFromBeforeThePartitionWasRegainedMovesNoOffset) {
  send({0});
  const SendId stale = send_ids.at(0);
  forwarder.lost(std::array{only});
  forwarder.assigned(only, Checkpoint{{50}});
  fetch(50);
  EXPECT_THAT(at(10s), ElementsAre("recall"));
  forwarder.finished({stale, Outcome::accepted}, now);
  EXPECT_THAT(at(10s), ElementsAre("send 50"));
  acknowledge(50);
  EXPECT_THAT(at(10s), ElementsAre("commit 51"));
}

TEST_F(ForwarderTest, CommitsNothingUnacknowledgedInAnyOrderOfPollRevokeAndCommit) {
  std::array steps{'c', 'p', 'r'};
  do {
    start();
    at(0s);
    send({0});
    acknowledge(0);
    std::vector<std::string> actions;
    for (const char step : steps) {
      if (step == 'p') fetch(1, 1s);
      if (step == 'r') revoke();
      if (step == 'c') actions = at(10s);
    }
    finish_commit();
    EXPECT_THAT(actions, ElementsAre("commit 1"));
    EXPECT_THAT(at(60s), ElementsAre("release"));
  } while (std::ranges::next_permutation(steps).found);
}

}  // namespace
}  // namespace tarry::core
