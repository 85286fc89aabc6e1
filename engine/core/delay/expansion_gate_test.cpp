#include "engine/core/delay/expansion_gate.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;

/// In these tests a key is a number, and its home partition is that number modulo the partition count. The
/// source starts with 2 partitions.
class ExpansionGateTest : public testing::Test {
 protected:
  ExpansionGateTest() {
    gate.on_assigned(Checkpoint{.offset = {}, .settled_count = 2});
    describe_source(2);
  }

  /// Answers one DescribeSource. Every partition ends at offset 10.
  std::optional<MisplacedRecord> describe_source(std::int32_t count,
                                                 const std::map<int, Checkpoint>& commits = {}) {
    SourceState source_state{count};
    if (gate.start_describe(now).expected_count != count) {
      source_state.ends.assign(static_cast<std::size_t>(count), {10});
      for (int id = 0; id < count; ++id)
        source_state.checkpoints.push_back(commits.contains(id) ? commits.at(id) : Checkpoint{});
    }
    return gate.on_source_state(source_state, now);
  }

  void fetch(int key, int in_partition, Duration timestamp = 100ms) {
    partition = PartitionId{in_partition};
    record = pack({.timestamp = WallTime{timestamp}, .key = std::to_string(key)});
    end_offsets = gate.on_fetched({.partition = partition}, record, now);
  }
  bool may_send() { return !end_offsets || gate.allows(partition, *record, *end_offsets); }

  static Checkpoint with_progress(std::int32_t count, KeyClassProgress key_class,
                                  std::map<KeyTag, WallTime> unfinished_keys = {}) {
    return {
        .offset = {0},
        .settled_count = 2,
        .expansion = ExpansionProgress{count, {key_class, key_class, key_class}, std::move(unfinished_keys)}};
  }

  ExpansionGate gate{{.partitioners = {[](std::string_view key, int count) {
                        return PartitionId{std::stoi(std::string{key}) % count};
                      }},
                      .settle = 60s,
                      .recount_interval = 30s}};
  SteadyTime now{1h};
  PartitionId partition{};
  RecordPtr record;
  std::shared_ptr<const EndOffsets> end_offsets;
};

TEST_F(ExpansionGateTest, AsksNothingInASteadyStateButARoutineCount) {
  EXPECT_EQ(gate.next_describe_at(), now + 30s);
  fetch(5, 1);
  EXPECT_EQ(end_offsets, nullptr);
  EXPECT_EQ(gate.next_describe_at(), now + 1s);
  now += 1min;
  describe_source(2);
  EXPECT_EQ(gate.next_describe_at(), now + 30s);
}

TEST_F(ExpansionGateTest, TrustsNoCountThatIsOverdue) {
  now += 60s;
  fetch(5, 1);
  EXPECT_FALSE(may_send());
  describe_source(2);
  EXPECT_TRUE(may_send());
}

TEST_F(ExpansionGateTest, TakesARecordAwayFromHomeAsASignOfExpansionUntilACountSaysOtherwise) {
  fetch(3, 0);
  EXPECT_FALSE(may_send());
  EXPECT_EQ(gate.next_describe_at(), now);
  EXPECT_TRUE(describe_source(2));
  EXPECT_TRUE(may_send());
}

TEST_F(ExpansionGateTest, HoldsAMovedKeyUntilItsOldPartitionIsCommittedPastIt) {
  fetch(3, 0);
  EXPECT_FALSE(describe_source(3, {{1, {{9}}}}));
  EXPECT_FALSE(may_send());
  describe_source(3, {{1, {{10}}}});
  EXPECT_TRUE(may_send());
}

TEST_F(ExpansionGateTest, WaitsOnlyForItsOwnKeyAndOnlyForWhatIsNotLater) {
  fetch(3, 0);
  const auto may_send_beside = [&](const char* key, Duration timestamp) {
    describe_source(3, {{1, with_progress(3, {{10}}, {{tag_of(key), WallTime{timestamp}}})}});
    return may_send();
  };
  EXPECT_TRUE(may_send_beside("9", 50ms));
  EXPECT_FALSE(may_send_beside("3", 50ms));
  EXPECT_FALSE(may_send_beside("3", 100ms));
  EXPECT_TRUE(may_send_beside("3", 101ms));
}

TEST_F(ExpansionGateTest, DecidesByTimestampOnlyIfTheOldPartitionCannotAdvance) {
  fetch(3, 0);
  for (const auto& [acknowledged_after, allowed] :
       {std::pair<std::optional<WallTime>, bool>{std::nullopt, false},
        {WallTime{99ms}, false},
        {WallTime{100ms}, true}}) {
    describe_source(3, {{1, with_progress(3, {{5}, acknowledged_after})}});
    EXPECT_EQ(may_send(), allowed);
  }
}

TEST_F(ExpansionGateTest, IgnoresTheProgressOfAnOwnerThatKnewOfFewerPartitions) {
  fetch(3, 3);
  describe_source(4, {{0, {{10}}}, {1, with_progress(3, {{10}})}});
  EXPECT_FALSE(may_send());
}

TEST_F(ExpansionGateTest, SettlesOnlyAfterTheSettleTimeAndWhenAllPartitionsHaveDrained) {
  const std::map<int, Checkpoint> drained{{0, {{10}}}, {1, {{10}}}, {2, {{10}}}};
  describe_source(3, drained);
  now += 59s;
  describe_source(3, drained);
  EXPECT_TRUE(gate.is_active());
  now += 1s;
  describe_source(3, {{0, {{10}}}, {1, {{9}}}, {2, {{10}}}});
  EXPECT_TRUE(gate.is_active());
  describe_source(3, drained);
  EXPECT_EQ(gate.counts(), (ExpansionGate::Counts{3, 3}));
}

TEST_F(ExpansionGateTest, PublishesTheFirstUnfinishedRecordOfEachKeyThatHasMovedAway) {
  describe_source(3);
  PartitionBuffer buffer{std::nullopt};
  for (int offset = 0; const char* key : {"6", "2", "2", "3"}) {  // One stays, one has left and one has come.
    buffer.add(pack({.offset = {offset}, .timestamp = WallTime{(offset + 1) * 10ms}, .key = key}));
    ++offset;
  }
  Checkpoint checkpoint{};
  gate.fill_checkpoint(checkpoint, PartitionId{0}, buffer, true);
  EXPECT_EQ(checkpoint.expansion,
            with_progress(3, {{4}, WallTime{39ms}}, {{tag_of("2"), WallTime{20ms}}}).expansion);
}

}  // namespace
}  // namespace tarry::core
