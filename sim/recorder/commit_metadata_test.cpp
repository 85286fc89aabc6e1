#include "sim/recorder/commit_metadata.hpp"

#include <gmock/gmock.h>

#include <string>

namespace tarry::sim {
namespace {

using Spans = std::vector<OffsetSpan>;
using testing::IsEmpty;

/// Decodes these fields in a commit of the offset 100.
Spans at_100(const std::string& fields) { return decode_finished_offsets(100, "tarry/1 at=100 " + fields); }

TEST(RecorderCommitMetadata, DecodesTheManualsExample) {
  EXPECT_EQ(at_100("in=4 mark=6,130:90,150,150 keys=gCBBhBA done=vz.GD failing=gCAGDFAB"),
            (Spans{{101, 104}, {106, 146}}));
}

TEST(RecorderCommitMetadata, TheLowestBitIsTheBlocksFirstOffset) {
  EXPECT_EQ(decode_finished_offsets(0, "tarry/1 at=0 done=ABg-_"), (Spans{{6, 7}, {17, 18}, {19, 30}}));
}

TEST(RecorderCommitMetadata, BitsBelowTheCommittedOffsetAreIgnored) {
  EXPECT_EQ(at_100("done=g"), (Spans{{101, 102}}));
  EXPECT_EQ(at_100("done=l"), (Spans{{101, 102}}));
  EXPECT_THAT(at_100("done=P"), IsEmpty());
}

TEST(RecorderCommitMetadata, ARunOfBlocksHasAPackedLength) {
  EXPECT_EQ(at_100("done=P.hB"), (Spans{{102, 102 + (33 * 6)}}));
  EXPECT_EQ(at_100("done=P.ggggggggggB"), (Spans{{102, 102 + (std::int64_t{6} << 50)}}));
}

TEST(RecorderCommitMetadata, WithoutDoneNothingIsFinished) {
  EXPECT_THAT(decode_finished_offsets(100, ""), IsEmpty());
  EXPECT_THAT(decode_finished_offsets(100, "tarry/1 at=100"), IsEmpty());
  EXPECT_THAT(at_100("in=4"), IsEmpty());
}

TEST(RecorderCommitMetadata, SoundAndUnknownFieldsLeaveDoneValid) {
  for (const std::string field :
       {"to=0:4,120:6", "to=5:1,5:2", "busy=7", "mark=6,1,2:281474976710656,3", "store=0:hB",
        "watch=2:", "watch=2:AgC", "failing=gCAGD", "later=!?", "done2=!"}) {
    EXPECT_EQ(at_100(field + " done=v"), (Spans{{101, 102}})) << field;
  }
}

TEST(RecorderCommitMetadata, MetadataOfAnotherProgramVersionOrOffsetIsIgnored) {
  for (const char* metadata :
       {"done=v", "other at=100 done=v", "tarry/2 at=100 done=v", "tarry/10 at=100 done=v", "tarry/1 done=v",
        "tarry/1 at=99 done=v", "tarry/1 at=1000 done=v", "tarry/1 at=100x done=v", "tarry/1 at= done=v",
        "tarry/1"}) {
    EXPECT_THAT(decode_finished_offsets(100, metadata), IsEmpty()) << metadata;
  }
}

TEST(RecorderCommitMetadata, ADamagedBitmapIsIgnoredWhole) {
  EXPECT_THAT(at_100("done=_"), IsEmpty()) << "the committed offset cannot be finished";
  EXPECT_THAT(at_100("done=.D"), IsEmpty()) << "the same, in a run";
  EXPECT_THAT(at_100("done=v+"), IsEmpty()) << "not URL-safe base64";
  EXPECT_THAT(at_100("done=v."), IsEmpty()) << "a run without a length";
  EXPECT_THAT(at_100("done=v.g"), IsEmpty()) << "a length that is cut short";
  EXPECT_THAT(at_100("done=v.gggggggggggB"), IsEmpty()) << "a length of 12 characters";
}

TEST(RecorderCommitMetadata, ABitmapThatPassesTheLargestOffsetIsIgnored) {
  std::string bitmap = "done=v";
  for (int run = 0; run < 50; ++run) bitmap += ".__________f";
  EXPECT_THAT(at_100(bitmap), IsEmpty());
}

TEST(RecorderCommitMetadata, DamageToAnyKnownFieldVoidsDone) {
  for (const std::string field : {"to=",
                                  "to=0",
                                  "to=0:4,",
                                  "to=9:4,8:6",
                                  "to=0:4,9:4",
                                  "in=",
                                  "in=0",
                                  "in=-1",
                                  "in=4x",
                                  "in=99999999999999999999",
                                  "busy=0",
                                  "mark=6,1,2",
                                  "mark=6,1,2,3,4",
                                  "mark=6,1:,2,3",
                                  "mark=6,1:281474976710657,2,3",
                                  "keys=gCBB",
                                  "mark=6,1,2,3 keys=gCB",
                                  "store=0",
                                  "store=0:",
                                  "store=0:AA",
                                  "watch=2",
                                  "watch=2:g",
                                  "failing=",
                                  "failing=gCAG",
                                  "failing=ggggggggggBAAB",
                                  "failing=gggggggggIABB"}) {
    EXPECT_THAT(at_100(field + " done=v"), IsEmpty()) << field;
    EXPECT_THAT(at_100("done=v " + field), IsEmpty()) << field;
  }
}

}  // namespace
}  // namespace tarry::sim
