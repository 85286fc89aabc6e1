#include "engine/core/delay/partition_buffer.hpp"

#include <gtest/gtest.h>

#include <random>

#include "engine/formats/commit_metadata.hpp"

namespace tarry::core {
namespace {

TEST(PartitionBufferTest, AnyMixOfFinishedRecordsBelowTheSendLimitFitsInTheMetadata) {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (const unsigned stuck_one_in : {2U, 7U, 20U, 300U}) {
    PartitionBuffer buffer{std::nullopt};
    std::vector<Offset> unsent;
    for (std::int64_t offset = 0; unsent.size() < 40'000;
         offset += 1 + static_cast<int>(random() % 50 == 0 ? random() % 999 : 0)) {
      unsent.push_back(buffer.add(pack({.offset = {offset}}))->offset);
    }
    for (int round = 0; round < 8; ++round) {
      buffer.recompute_send_limit();
      const Offset send_limit = buffer.send_limit();
      std::erase_if(unsent, [&](Offset offset) {
        if (offset >= send_limit) return false;
        if (random() % stuck_one_in != 0) buffer.finish(offset);
        return true;
      });
      const Checkpoint checkpoint = buffer.checkpoint();
      const std::string metadata = formats::encode_metadata(checkpoint);
      ASSERT_LE(metadata.size(), formats::MetadataLimit{}.finished_characters() + 50);
      ASSERT_EQ(formats::decode_checkpoint(checkpoint.offset, metadata), checkpoint);
    }
  }
}

TEST(PartitionBufferTest, FindsEveryRecordAmongGapsInTheOffsetsAndFinishedRecords) {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): it must repeat.
  PartitionBuffer buffer{std::nullopt};
  std::vector<Offset> unfinished;
  for (Offset next; next.value < 5000;) {
    if (unfinished.empty() || random() % 100 < 52) {
      next = next + (random() % 10 == 0 ? 3 : 1);
      unfinished.push_back(buffer.add(pack({.offset = next}))->offset);
    } else {
      const auto chosen = unfinished.begin() + static_cast<std::ptrdiff_t>(random() % unfinished.size());
      ASSERT_EQ(buffer.finish(*chosen)->offset(), *chosen);
      unfinished.erase(chosen);
    }
    ASSERT_TRUE(std::ranges::equal(buffer.unfinished(), unfinished, {}, &PartitionBuffer::Entry::offset));
    ASSERT_EQ(buffer.checkpoint().offset, unfinished.empty() ? next + 1 : unfinished.front());
  }
}

}  // namespace
}  // namespace tarry::core
