#include "engine/core/group/store_partitions.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

TEST(StorePartitionsTest, GivesNewPartitionsAStorePartitionAndTheScanOffsetsOfPartitionZero) {
  const ScanOffsets scan_offsets{4, {{10}, {20}}};
  Checkpoints checkpoints{{PartitionId{5}, std::nullopt}, {PartitionId{6}, std::nullopt}};
  int reads = 0;
  EXPECT_FALSE(assign_store_partitions(checkpoints, 4, [&] {
    ++reads;
    return Checkpoint{.offset = {99}, .scan_offsets = scan_offsets};
  }));
  EXPECT_EQ(checkpoints.at(PartitionId{6}),
            (Checkpoint{.offset = {0}, .store_partition = StorePartition{2}, .scan_offsets = scan_offsets}));
  EXPECT_EQ(reads, 1);
}

TEST(StorePartitionsTest, KeepsACommittedStorePartitionWhenTheStoreHasGrown) {
  const Checkpoint committed{
      .offset = {7}, .store_partition = StorePartition{1}, .scan_offsets = ScanOffsets{6}};
  Checkpoints checkpoints{{PartitionId{5}, committed}};
  EXPECT_FALSE(assign_store_partitions(checkpoints, 8, {}));
  EXPECT_EQ(checkpoints.at(PartitionId{5}), committed);
}

TEST(StorePartitionsTest, ReportsAStorePartitionThatDoesNotExist) {
  Checkpoints checkpoints{{PartitionId{5}, Checkpoint{.offset = {7}, .store_partition = StorePartition{3}}}};
  const auto missing = assign_store_partitions(checkpoints, 3, {}).value_or(MissingStorePartition{});
  EXPECT_EQ(missing.partition, PartitionId{5});
  EXPECT_EQ(missing.store_partition, 3);
}

}  // namespace
}  // namespace tarry::core
