#include "engine/core/delay/expansion_gate.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;

/// A key is a number, and its home is that modulo the count. The source starts with 2 partitions.
class FenceTest : public testing::Test {
 protected:
  FenceTest() {
    fence.assigned(Checkpoint{.offset = {}, .settled = 2});
    survey(2);
  }

  /// Every partition ends at offset 10.
  std::optional<MisplacedRecord> survey(std::int32_t count, const std::map<int, Checkpoint>& commits = {}) {
    SourceState source_state{count};
    if (fence.start_survey(now).settled != count) {
      source_state.ends.assign(static_cast<std::size_t>(count), {10});
      for (int id = 0; id < count; ++id)
        source_state.commits.push_back(commits.contains(id) ? commits.at(id) : Checkpoint{});
    }
    return fence.surveyed(source_state, now);
  }

  void fetch(int key, int in_partition, Duration timestamp = 100ms) {
    partition = PartitionId{in_partition};
    record = std::make_shared<Record>(Record{.timestamp = WallTime{timestamp}, .key = std::to_string(key)});
    sample = fence.sample_for({.partition = partition}, record, now);
  }
  bool is_free() { return !sample || fence.clears(partition, *record, *sample); }

  static Checkpoint marked(std::int32_t count, KeyClassProgress front,
                           std::map<KeyTag, WallTime> waiting = {}) {
    return {.offset = {0},
            .settled = 2,
            .expansion = ExpansionProgress{count, {front, front, front}, std::move(waiting)}};
  }

  ExpansionGate fence{
      {.partition_for_key = [](std::string_view key,
                               int count) { return PartitionId{std::stoi(std::string{key}) % count}; },
       .settle = 60s,
       .recount_interval = 30s}};
  SteadyTime now{1h};
  PartitionId partition{};
  std::shared_ptr<const Record> record;
  std::shared_ptr<const EndOffsets> sample;
};

TEST_F(FenceTest, AsksNothingInASteadyStateButARoutineCount) {
  fetch(5, 1);
  EXPECT_EQ(sample, nullptr);
  EXPECT_EQ(fence.survey_time(), now + 30s);
}

TEST_F(FenceTest, TrustsNoCountThatIsOverdue) {
  now += 60s;
  fetch(5, 1);
  EXPECT_FALSE(is_free());
  survey(2);
  EXPECT_TRUE(is_free());
}

TEST_F(FenceTest, TakesARecordAwayFromHomeForGrowthUntilACountSaysOtherwise) {
  fetch(3, 0);
  EXPECT_FALSE(is_free());
  EXPECT_EQ(fence.survey_time(), now);
  EXPECT_TRUE(survey(2));
  EXPECT_TRUE(is_free());
}

TEST_F(FenceTest, HoldsAMovedKeyUntilItsOldPartitionIsCommittedPastIt) {
  fetch(3, 0);
  EXPECT_FALSE(survey(3, {{1, {{9}}}}));
  EXPECT_FALSE(is_free());
  survey(3, {{1, {{10}}}});
  EXPECT_TRUE(is_free());
}

TEST_F(FenceTest, WaitsOnlyForItsOwnKeyAndOnlyForWhatIsNotLater) {
  fetch(3, 0);
  const auto free_beside = [&](const char* key, Duration timestamp) {
    survey(3, {{1, marked(3, {{10}}, {{tag_of(key), WallTime{timestamp}}})}});
    return is_free();
  };
  EXPECT_TRUE(free_beside("9", 50ms));
  EXPECT_FALSE(free_beside("3", 50ms));
  EXPECT_FALSE(free_beside("3", 100ms));
  EXPECT_TRUE(free_beside("3", 101ms));
}

TEST_F(FenceTest, GoesByTimeOnlyPastAPartitionThatCannotReadOn) {
  fetch(3, 0);
  for (const auto& [passed, free] : {std::pair<std::optional<WallTime>, bool>{std::nullopt, false},
                                     {WallTime{99ms}, false},
                                     {WallTime{100ms}, true}}) {
    survey(3, {{1, marked(3, {{5}, passed})}});
    EXPECT_EQ(is_free(), free);
  }
}

TEST_F(FenceTest, IgnoresTheMarkOfAnOwnerThatKnewOfFewerPartitions) {
  fetch(3, 3);
  survey(4, {{0, {{10}}}, {1, marked(3, {{10}})}});
  EXPECT_FALSE(is_free());
}

TEST_F(FenceTest, LiftsOnlyWhenSettledAndDrained) {
  const std::map<int, Checkpoint> drained{{0, {{10}}}, {1, {{10}}}, {2, {{10}}}};
  survey(3, drained);
  now += 59s;
  survey(3, drained);
  EXPECT_TRUE(fence.is_up());
  now += 1s;
  survey(3, {{0, {{10}}}, {1, {{9}}}, {2, {{10}}}});
  EXPECT_TRUE(fence.is_up());
  survey(3, drained);
  EXPECT_EQ(fence.counts(), std::pair(3, 3));
}

TEST_F(FenceTest, MarksTheFirstUnfinishedRecordOfEachKeyThatHasMovedOn) {
  survey(3);
  PartitionBuffer backlog{std::nullopt};
  for (int offset = 0; const char* key : {"6", "2", "2", "3"}) {  // One stays, one has left and one has come.
    backlog.admit({.offset = {offset}, .timestamp = WallTime{(offset + 1) * 10ms}, .key = key});
    ++offset;
  }
  Checkpoint checkpoint{};
  fence.annotate(checkpoint, PartitionId{0}, backlog, true);
  EXPECT_EQ(checkpoint.expansion,
            marked(3, {{4}, WallTime{39ms}}, {{tag_of("2"), WallTime{20ms}}}).expansion);
}

}  // namespace
}  // namespace tarry::core
