// The commit metadata that release 0.1.0 wrote still opens whole. The expected values were worked out from
// the format in docs/guarantees.md, without the engine's decoder.

#include "engine/formats/commit_metadata.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace tarry {
namespace {

constexpr WallTime epoch_ms(std::int64_t count) { return WallTime{std::chrono::milliseconds{count}}; }

/// Decodes the sample for that offset. Each line of the file is "OFFSET METADATA".
Checkpoint released_commit(std::int64_t offset) {
  std::ifstream samples{TARRY_SAMPLES "/0.1.0/stored/commit-metadata.txt"};
  const std::string prefix = std::to_string(offset) + ' ';
  for (std::string line; std::getline(samples, line);) {
    if (line.starts_with(prefix)) return formats::decode_checkpoint({offset}, line.substr(prefix.size()));
  }
  throw std::out_of_range{"there is no sample for the offset " + std::to_string(offset)};
}

TEST(ReleasedCommitMetadata, HasThePartitionCountsOfATargetThatGrew) {
  const Checkpoint expected{.offset = {7}, .target_counts = {{{0}, 4}, {{8}, 6}}};
  EXPECT_EQ(released_commit(7), expected);
}

TEST(ReleasedCommitMetadata, HasTheHeartbeatOfAHandOver) {
  const Checkpoint expected{.offset = {0}, .settled_count = 4, .drain_heartbeat = 14};
  EXPECT_EQ(released_commit(0), expected);
}

TEST(ReleasedCommitMetadata, HasAFailingRecordAndWhatIsFinishedBeyondIt) {
  const Checkpoint expected{
      .offset = {26},
      .finished = {{{27}, {52}}, {{53}, {71}}, {{72}, {87}}, {{88}, {103}}, {{104}, {113}}},
      .settled_count = 2,
      .expansion = {{5, {{{{114}}, {{114}}, {{114}}}}, {{tag_of("key-34"), epoch_ms(1'700'000'043'400)}}}},
      .failing = {{{26}, {epoch_ms(1'700'000'016'107), 11}}}};
  EXPECT_EQ(released_commit(26), expected);
}

TEST(ReleasedCommitMetadata, HasTheWaitingKeysOfASourceThatGrew) {
  ExpansionProgress expansion{5, {{{{56}, epoch_ms(1'700'000'015'124)}, {{96}}, {{96}}}}};
  // The workload wrote "key-0", "key-1" and so on, one every 25 ms.
  for (const std::int64_t number :
       {87,  88,  91,  99,  100, 106, 108, 112, 113, 114, 116, 121, 122, 124, 125, 126,
        130, 136, 140, 153, 156, 157, 163, 168, 169, 179, 188, 196, 198, 199, 202, 204}) {
    expansion.unfinished_keys[tag_of("key-" + std::to_string(number))] =
        epoch_ms(1'700'000'010'000 + (25 * number));
  }
  const Checkpoint expected{.offset = {18}, .settled_count = 4, .expansion = expansion};
  EXPECT_EQ(released_commit(18), expected);
}

TEST(ReleasedCommitMetadata, HasTheStoreAndTheCancelScanOfAScheduleRoute) {
  const Checkpoint expected{
      .offset = {71}, .store_partition = {{0, 1'700'000'075'042'155}}, .scan_offsets = {{2, {{11}, {19}}}}};
  EXPECT_EQ(released_commit(71), expected);
}

}  // namespace
}  // namespace tarry
