#include "engine/kafka/consumer/fetch_position.hpp"

#include <gtest/gtest.h>

namespace tarry::kafka {
namespace {

using enum FetchPosition::Step;

class FetchPositionTest : public testing::Test {
 protected:
  FetchPosition::Step fetch(std::int64_t offset, std::int32_t epoch) {
    const FetchPosition::Step step = position.on_record({{offset}, LeaderEpoch{epoch}}, std::nullopt);
    if (step == take) position.advance_to({offset + 1});
    return step;
  }

  FetchPosition position{
      Checkpoint{.offset = {10}, .finished = {{{12}, {15}}}, .leader_epoch = LeaderEpoch{3}}};
};

TEST_F(FetchPositionTest, SkipsWhatIsFetchedTwice) {
  EXPECT_EQ(fetch(10, 3), take);
  EXPECT_EQ(fetch(10, 3), skip);
  EXPECT_EQ(fetch(11, 3), take);
}

TEST_F(FetchPositionTest, ANewerEpochAmongTheRecordsThatAnEarlierOwnerReadIsATruncation) {
  EXPECT_EQ(fetch(10, 3), take);
  EXPECT_EQ(fetch(11, 4), truncated);
  EXPECT_EQ(position.truncated_at(), Offset{11});
  EXPECT_EQ(fetch(12, 4), skip);
  position.restart_at({11});
  EXPECT_EQ(fetch(11, 4), take);
}

TEST_F(FetchPositionTest, AsksTheLeaderOnceWhenItsFirstRecordHasANewerEpoch) {
  position = FetchPosition{Checkpoint{.offset = {10}, .leader_epoch = LeaderEpoch{3}}};
  EXPECT_EQ(fetch(10, 4), validate);
  EXPECT_EQ(fetch(10, 4), take);
  EXPECT_EQ(fetch(11, 5), take);
}

TEST_F(FetchPositionTest, ALogThatEndsBeforeThePositionWasTruncated) {
  EXPECT_EQ(position.on_end({7}), truncated);
  EXPECT_EQ(position.truncated_at(), Offset{7});
}

TEST_F(FetchPositionTest, WithoutEpochsAnotherTimestampAtTheLastOffsetIsATruncation) {
  ASSERT_EQ(position.on_record({.offset = {10}, .timestamp_ms = 1}, std::nullopt), take);
  position.advance_to({11});
  EXPECT_EQ(position.on_record({.offset = {9}, .timestamp_ms = 2}, Offset{20}), skip);
  EXPECT_EQ(position.on_record({.offset = {10}, .timestamp_ms = 2}, Offset{20}), truncated);
  EXPECT_EQ(position.truncated_at(), Offset{9});
}

}  // namespace
}  // namespace tarry::kafka
