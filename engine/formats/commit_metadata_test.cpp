#include "engine/formats/commit_metadata.hpp"

#include <gtest/gtest.h>

namespace tarry::formats {
namespace {

using namespace std::chrono_literals;

const Checkpoint sample{{100}, {{{101}, {104}}, {{106}, {146}}}};

void expect_stored_as(const Checkpoint& checkpoint, const std::string& text) {
  EXPECT_EQ(encode_metadata(checkpoint), text);
  EXPECT_EQ(decode_checkpoint(checkpoint.offset, text), checkpoint);
}

TEST(Metadata, IsEmptyIfTheCheckpointHasOnlyAnOffset) { expect_stored_as({{7}}, ""); }

// Released versions have stored these texts, so they must stay readable.
TEST(Metadata, HasAFixedFormat) {
  expect_stored_as(sample, "tarry/1 at=100 done=vz.GD");
  expect_stored_as({.offset = {100}, .target_counts = {{{0}, 4}, {{120}, 6}}}, "tarry/1 at=100 to=0:4,120:6");
  expect_stored_as({.offset = {100}, .failing = {{{100}, {WallTime{70ms}, 3}}, {{105}, {WallTime{64ms}, 1}}}},
                   "tarry/1 at=100 failing=gCAGDFAB");
  const ExpansionProgress progress{
      6,
      {KeyClassProgress{{130}, WallTime{90ms}}, KeyClassProgress{{150}}, KeyClassProgress{{150}}},
      {{KeyTag{1}, WallTime{65ms}}, {KeyTag{33}, WallTime{64ms}}}};
  expect_stored_as({.offset = {100}, .settled_count = 4, .expansion = progress},
                   "tarry/1 at=100 in=4 mark=6,130:90,150,150 keys=gCBBhBA");
  expect_stored_as({.offset = {100},
                    .failing = {{{5}, {WallTime{64ms}, 1}}},
                    .store_partition = StorePartition{2, 33},
                    .scan_offsets = ScanOffsets{4, {{0}, {64}}}},
                   "tarry/1 at=100 store=2:hB watch=4:AgC failing=gCFAB");
  expect_stored_as({.offset = {100}, .drain_heartbeat = 3}, "tarry/1 at=100 busy=3");
  expect_stored_as({.offset = {100},
                    .leader_epoch = LeaderEpoch{7},
                    .read_times = {{{101}, WallTime{64ms}}, {{105}, WallTime{65ms}}}},
                   "tarry/1 at=100 epoch=7 read=BgCEB");
  expect_stored_as({.offset = {100}, .skipped_schedules = SkippedSchedules{{120}, WallTime{90ms}}},
                   "tarry/1 at=100 skip=120:90");
  expect_stored_as({.offset = {100}, .commands = CommandProgress{{{5}, Timestamp{64ms}}}},
                   "tarry/1 at=100 cmd=FgC");
  expect_stored_as({.offset = {100}, .commands = CommandProgress{{{5}, Timestamp{64ms}}, Offset{3}}},
                   "tarry/1 at=100 cmd=FgCC");
  expect_stored_as({.offset = {1},
                    .effective_command = CommandPosition{{5}, Timestamp{64ms}},
                    .unanswered = UnansweredSend{{2}, WallTime{64ms}}},
                   "tarry/1 at=1 did=FgC wait=CgC");
  EXPECT_EQ(hash_of("a"), 0xAF63'DC4C'8601'EC8C);
  EXPECT_EQ(tag_of("a"), KeyTag{0x3B8E'9DBE});
}

TEST(Metadata, SkipsFieldsOfLaterVersions) {
  EXPECT_EQ(decode_checkpoint({100}, "tarry/1 at=100 done=vz.GD later=5"), sample);
}

TEST(Metadata, IsIgnoredIfDamagedOrFromAnotherProgramOrForAnotherOffset) {
  for (const char* metadata :
       {"someone else's", "{\"json\": 1}", "tarry/1 at=1000 done=vz", "tarry/1 at=99 done=vz"}) {
    EXPECT_EQ(decode_checkpoint({100}, metadata), Checkpoint{{100}}) << metadata;
  }
  for (const std::string fields : {"to=0:0", "to=5:4,3:6", "to=4", "done=_", "done=v.", "done=v.A", "done=v!",
                                   "done=v done=v", "done=v.______________B", "in=-1", "in=x", "mark=6",
                                   "keys=AAA", "failing=AA", "mark=6,1:9999999999999999,1,1"}) {
    EXPECT_EQ(decode_checkpoint({100}, "tarry/1 at=100 in=4 " + fields), Checkpoint{{100}}) << fields;
  }
}

TEST(Metadata, LeavesOutFailuresBeforeFinishedOffsets) {
  Checkpoint large{{0}};
  for (std::int64_t i = 0; i < 8000; ++i) {
    large.finished.push_back({{(2 * i) + 1}, {(2 * i) + 2}});
    large.failing[{2 * i}] = {WallTime{1h}, 1};
  }
  const std::string metadata = encode_metadata(large);
  EXPECT_LE(metadata.size(), MetadataLimit::kafka_default);
  const Checkpoint read = decode_checkpoint({0}, metadata);
  EXPECT_EQ(read.finished, large.finished);
  EXPECT_GT(read.failing.size(), 400);
}

}  // namespace
}  // namespace tarry::formats
