#include "engine/core/checkpoint.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

const Checkpoint sample{{100}, {{{101}, {104}}, {{106}, {146}}}};

TEST(Checkpoint, HasNoMetadataWhenNothingIsFinishedBeyondIt) { EXPECT_EQ(encode_metadata({{7}}), ""); }

// Stored by releases: this text must stay readable.
TEST(Checkpoint, HasAFixedFormat) {
  EXPECT_EQ(encode_metadata(sample), "tarry/1 at=100 done=BDCoB");
  EXPECT_EQ(decode_checkpoint({100}, "tarry/1 at=100 done=BDCoB"), sample);
}

TEST(Checkpoint, CarriesLayouts) {
  const Checkpoint placed{{100}, sample.finished, {{{0}, 4}, {{120}, 6}}};
  EXPECT_EQ(encode_metadata(placed), "tarry/1 at=100 to=0:4,120:6 done=BDCoB");
  EXPECT_EQ(decode_checkpoint({100}, "tarry/1 at=100 to=0:4,120:6 done=BDCoB"), placed);
}

TEST(Checkpoint, SkipsFieldsOfLaterVersions) {
  EXPECT_EQ(decode_checkpoint({100}, "tarry/1 at=100 done=BDCoB mark=5"), sample);
}

TEST(Checkpoint, DistrustsMetadataThatIsNotItsOwn) {
  for (const char* metadata :
       {"", "someone else's", "tarry/1 at=1000 done=BD", "tarry/1 at=100 to=0:0", "tarry/1 at=100 to=5:4,3:6",
        "tarry/1 at=100 to=4", "tarry/1 at=99 done=BDCoB", "tarry/1 at=100 done=BDC",
        "tarry/1 at=100 done=BDCo", "tarry/1 at=100 done=AB", "tarry/1 at=100 done=B!",
        "tarry/1 at=100 done=B______________B"}) {
    EXPECT_EQ(decode_checkpoint({100}, metadata), Checkpoint{{100}}) << metadata;
  }
}

TEST(Checkpoint, KeepsTheFirstRangesWhenNotAllFit) {
  Checkpoint large{{0}};
  for (std::int64_t i = 0; i < 5000; ++i) large.finished.push_back({{(2 * i) + 1}, {(2 * i) + 2}});
  const std::string metadata = encode_metadata(large);
  EXPECT_EQ(metadata.size(), max_metadata_bytes);
  large.finished.resize(2039);
  EXPECT_EQ(decode_checkpoint({0}, metadata), large);
}

}  // namespace
}  // namespace tarry::core
