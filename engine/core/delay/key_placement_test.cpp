#include "engine/core/delay/key_placement.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

using PlacedKeys = std::vector<KeyPlacement::PlacedKey>;

/// A key is a number. Its home is that number plus `shift`, modulo the partition count.
PartitionForKey modulo(int shift) {
  return [shift](std::string_view key, int count) {
    return PartitionId{(std::stoi(std::string{key}) + shift) % count};
  };
}

TEST(KeyPlacement, IsKnownWhileExactlyOnePartitionerExplainsEveryRecord) {
  KeyPlacement placement{{modulo(0), modulo(1)}};
  EXPECT_FALSE(placement.is_home(PartitionId{1}, "5", 4));
  placement.learn_from(PartitionId{1}, "5", {4, 4});
  ASSERT_TRUE(placement.is_known());
  EXPECT_EQ(placement.home("7", 4), PartitionId{3});
  placement.learn_from(PartitionId{5}, "5", {4, 6});
  EXPECT_TRUE(placement.is_known());
  placement.learn_from(PartitionId{2}, "5", {4, 4});
  EXPECT_FALSE(placement.has_candidates());
  EXPECT_FALSE(placement.is_home(PartitionId{1}, "5", 4));
}

TEST(KeyPlacement, KeepsAPromisedPartitioner) {
  KeyPlacement placement{{modulo(0)}};
  placement.learn_from(PartitionId{2}, "5", {4, 4});
  EXPECT_TRUE(placement.is_known());
  EXPECT_EQ(placement.candidates(), std::nullopt);
}

TEST(KeyPlacement, FindsTheCountUnderWhichTheOldestRecordsWerePlaced) {
  const KeyPlacement placement{{modulo(0)}};
  EXPECT_EQ(placement.earliest_count(PlacedKeys{{PartitionId{3}, "10"}, {PartitionId{4}, "11"}}, 7), 7);
  EXPECT_EQ(placement.earliest_count(PlacedKeys{{PartitionId{2}, "10"}, {PartitionId{4}, "11"}}, 7), 4);
  EXPECT_EQ(placement.earliest_count(PlacedKeys{{PartitionId{6}, "10"}}, 7), 7);  // No count explains it.
}

}  // namespace
}  // namespace tarry::core
