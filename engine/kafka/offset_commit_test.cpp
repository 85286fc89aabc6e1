#include "engine/kafka/offset_commit.hpp"

#include <gtest/gtest.h>

#include "engine/kafka/partition_list.hpp"

namespace tarry::kafka {
namespace {

TEST(OffsetCommitTest, ManyPartitionsWithFullMetadataAreSplitIntoRequestsThatFitABatch) {
  Checkpoint full{{0}};
  for (std::int64_t i = 0; i < 8000; ++i) full.finished.push_back({{(2 * i) + 1}, {(2 * i) + 2}});
  core::Commit commit;
  for (int id = 0; id < 500; ++id) commit.checkpoints[PartitionId{id}] = full;
  int partitions = 0;
  for (const PartitionList& list : to_offset_lists("in", commit)) {
    std::size_t bytes = 0;
    for (const auto& element : elements(*list)) bytes += element.metadata_size;
    EXPECT_LT(bytes, 500'000);
    partitions += list->cnt;
  }
  EXPECT_EQ(partitions, 500);
}

}  // namespace
}  // namespace tarry::kafka
