#include "engine/testing/route_fixture.hpp"

namespace tarry::core {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using FixedDelayPolicyTest = RouteFixture;

TEST_F(FixedDelayPolicyTest, SendsAtTheDueTimeAndNotBefore) {
  fetch(0, 1500ms);
  EXPECT_EQ(route->time_to_next_action(now), 11500ms);
  EXPECT_THAT(at(11500ms - 1us), IsEmpty());
  EXPECT_THAT(at(11500ms), ElementsAre("send 0"));
  EXPECT_EQ(route->time_to_next_action(now), std::nullopt);
}

TEST_F(FixedDelayPolicyTest, CountsTheDelayFromArrivalWhenThereIsNoTimestamp) {
  at(5s);
  handle(RecordFetched{partition, pack({.offset = {0}}), log_end});
  EXPECT_THAT(at(5s), ElementsAre("commit 0"));
  EXPECT_EQ(route->time_to_next_action(now), 10s);
}

TEST_F(FixedDelayPolicyTest, UnderKeyOrderARecordWaitsOnlyForItsOwnKey) {
  fetch(0, 5s, "a");
  fetch(1, 0s, "b");
  fetch(2, 0s, "a");
  fetch(3, 5s, std::nullopt);
  fetch(4, 0s, std::nullopt);
  EXPECT_THAT(at(10s), ElementsAre("send 1", "send 4"));
  EXPECT_THAT(at(15s), ElementsAre("send 0", "send 2", "send 3"));
}

TEST_F(FixedDelayPolicyTest, UnderPartitionOrderARecordWaitsForAllBeforeIt) {
  start(Ordering::partition);
  fetch(0, 5s, "a");
  fetch(1, 0s, "b");
  EXPECT_THAT(at(10s), IsEmpty());
  EXPECT_THAT(at(15s), ElementsAre("send 0", "send 1"));
}

TEST_F(FixedDelayPolicyTest, WithNoOrderARecordWaitsForNothing) {
  start(Ordering::none);
  fetch(0, 5s);
  fetch(1, 0s);
  EXPECT_THAT(at(10s), ElementsAre("send 1"));
}

TEST_F(FixedDelayPolicyTest, IgnoresARecordThatIsFetchedAgain) {
  send({0, 1});
  fetch(0);
  fetch(1);
  EXPECT_THAT(at(20s), IsEmpty());
}

TEST_F(FixedDelayPolicyTest, FetchesItsUnfinishedRecordsAgainWhenTheLogIsTruncated) {
  for (const int offset : {5, 6, 7}) fetch(offset);
  handle(LogTruncated{partition, {7}});
  EXPECT_THAT(at(10s), ElementsAre("seek 5"));
  handle(LogTruncated{partition, {0}});
  EXPECT_THAT(at(10s), ElementsAre("seek 0"));
  send({0});
  acknowledge(0);
  revoke();
  handle(LogTruncated{partition, {0}});
  EXPECT_THAT(at(10s), ElementsAre("commit 1"));
}

TEST_F(FixedDelayPolicyTest, CountsTheDelayFromTheFirstOwnersReadWhenThereIsNoTimestamp) {
  at(8s);
  start({.delay = 10s, .memory_budget = 1 << 20},
        Checkpoint{.offset = {0}, .read_times = {{.end = {1}, .time = WallTime{2s}}}});
  for (const int offset : {0, 1}) handle(RecordFetched{partition, pack({.offset = {offset}}), log_end});
  EXPECT_THAT(at(12s - 1us), ElementsAre("commit 0"));
  EXPECT_THAT(at(12s), ElementsAre("send 0"));
  EXPECT_THAT(at(18s), ElementsAre("send 1"));
}

TEST_F(FixedDelayPolicyTest, ResumesWhenStuckRecordsTakeMoreThanHalfTheBudget) {
  start(Ordering::key, 4 * memory_footprint({.key = "k"}));
  for (const int offset : {0, 1, 2}) fetch(offset);
  fetch(3, 0s, "b");
  at(10s);
  acknowledge(3);
  for (const int offset : {2, 1}) requeue(offset);
  finish_send(0, SendOutcome::failed);
  EXPECT_THAT(at(10s), testing::Contains("resume"));
}

TEST_F(FixedDelayPolicyTest, CountsTheDelayFromArrivalWhenTheTimestampIsFarAhead) {
  fetch(0, 1h + 1ms, "a");
  fetch(1, 1h, "b");
  EXPECT_THAT(at(0s), ElementsAre("commit 0"));
  EXPECT_THAT(at(10s), ElementsAre("send 0"));
}

TEST_F(FixedDelayPolicyTest, PausesWhenTheBudgetIsFullAndResumesOnceAtHalf) {
  start(Ordering::key, 4 * memory_footprint({.key = "k"}));
  for (const int offset : {0, 1, 2}) fetch(offset);
  EXPECT_THAT(at(0s), IsEmpty());
  fetch(3);
  EXPECT_THAT(at(10s), ElementsAre("pause", "send 0", "send 1", "send 2", "send 3"));
  handle(RebalanceStatus{true});
  acknowledge(0);
  EXPECT_THAT(at(10s), IsEmpty());
  for (const int offset : {1, 2, 3}) acknowledge(offset);
  EXPECT_THAT(at(10s), ElementsAre("resume"));
}

TEST_F(FixedDelayPolicyTest, StopsPollingBrieflyInsteadOfPausingABufferThatIsDraining) {
  constexpr int budget = 300;
  start(Ordering::key, budget * memory_footprint({.key = "k"}));
  handle(RebalanceStatus{true});
  for (int offset = 0; offset < budget - 1; ++offset) fetch(offset);
  at(10s);
  fetch(budget - 1);
  EXPECT_THAT(at(10s), ElementsAre("send 299"));
  EXPECT_FALSE(route->allows_polling(now));
  acknowledge(0);
  EXPECT_TRUE(route->allows_polling(now));

  fetch(budget);
  at(10s);
  EXPECT_EQ(route->time_to_next_action(now), 250ms);
  at(10250ms);
  EXPECT_TRUE(route->allows_polling(now));
  fetch(budget + 1);
  EXPECT_THAT(at(10250ms), ElementsAre("pause", "send 301"));
}

/// Sixteen partitions, each with a budget of ten records.
class SmallBudgets : public RouteFixture {
 protected:
  void SetUp() override {
    start(Ordering::key, 160 * memory_footprint({.key = "k"}));
    for (int other = 1; other < 16; ++other) assign(PartitionId{other}, std::nullopt);
  }

  int records_fetched_until_paused(Duration time) {
    for (int offset = 0;; ++offset) {
      at(time);
      fetch(offset);
      if (std::ranges::count(at(time), "pause") > 0) return offset + 1;
    }
  }
};

TEST_F(SmallBudgets, ABacklogBorrowsUpToAQuarterOfTheRoutesMemory) {
  EXPECT_EQ(records_fetched_until_paused(10s), 40);
}

TEST_F(SmallBudgets, RecordsThatAreNotDueBorrowNothing) { EXPECT_EQ(records_fetched_until_paused(9s), 10); }

TEST_F(FixedDelayPolicyTest, AFewLargeRecordsAreWorthAPollBackoff) {
  const std::string value(1 << 20, 'v');
  start(Ordering::key, 8 * value.size());
  for (int offset = 0; offset < 8; ++offset) {
    EXPECT_THAT(at(10s), testing::Not(testing::Contains("pause")));
    handle(RecordFetched{partition, pack({.offset = {offset}, .timestamp = WallTime{}, .value = value})});
  }
  EXPECT_THAT(at(10s), ElementsAre("send 7"));
  EXPECT_FALSE(route->allows_polling(now));
}

TEST_F(FixedDelayPolicyTest, PausesAFullBufferWhoseSendsGetNoAnswer) {
  constexpr int budget = 300;
  start(Ordering::key, budget * memory_footprint({.key = "k"}));
  for (int offset = 0; offset < budget - 1; ++offset) fetch(offset);
  at(10s);
  at(11s);
  fetch(budget - 1);
  EXPECT_THAT(at(11s), ElementsAre("pause", "send 299"));
  EXPECT_TRUE(route->allows_polling(now));
}

TEST_F(FixedDelayPolicyTest, StuckPartitionsCostOnePollBackoffInAll) {
  constexpr int budget = 300;
  constexpr PartitionId other{1};
  start(Ordering::key, memory_footprint({.key = "k"}) * budget * 2);
  assign(other, std::nullopt);
  const auto fill = [&](PartitionId id, Duration time) {
    for (int offset = 0; offset < budget; ++offset) {
      at(time);
      handle(RecordFetched{id, pack({.offset = {offset}, .timestamp = WallTime{}, .key = "k"})});
    }
  };
  fill(partition, 10s);
  EXPECT_FALSE(route->allows_polling(now));
  fill(other, 10250ms);
  EXPECT_TRUE(route->allows_polling(now));
  EXPECT_THAT(at(10250ms), ElementsAre("pause", "send 299"));
}

TEST_F(FixedDelayPolicyTest, UsesAGrownTargetOnlyForNewRecordsAndOnlyAfterCommittingItsCount) {
  start({.dispatch = {.ordering = Ordering::partition},
         .pins_target_partitions = true,
         .memory_budget = 1 << 20},
        Checkpoint{.offset = {0}, .target_counts = {{{0}, 4}}}, 6);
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

TEST_F(FixedDelayPolicyTest, DropsATargetCountThatWasForALargerTopic) {
  start({.dispatch = {.ordering = Ordering::partition},
         .pins_target_partitions = true,
         .memory_budget = 1 << 20},
        Checkpoint{.offset = {0}, .target_counts = {{{0}, 4}}}, 2);
  fetch(0);
  EXPECT_THAT(at(0s), ElementsAre("commit 0 0:2"));
  finish_commit();
  EXPECT_THAT(at(0s), ElementsAre("send 0 of 2"));
}

}  // namespace
}  // namespace tarry::core
