#include "engine/core/delay/read_times.hpp"

#include <gtest/gtest.h>

namespace tarry::core {
namespace {

using namespace std::chrono_literals;

TEST(ReadTimesTest, MergingMakesNoRecordEarlierAndRepeatingItAddsNoError) {
  ReadTimes times{{}};
  constexpr int records = 1000;
  for (int offset = 0; offset < records; ++offset) {
    times.add({offset}, WallTime{1h + (offset * 1s)});
    times = ReadTimes{times.begin_commit({0}, WallTime{}, 16)};
  }
  EXPECT_LE(times.begin_commit({0}, WallTime{}, 16).size(), 16);
  for (int offset = 0; offset < records; ++offset) {
    const Duration error = times.find({offset}).value_or(WallTime{}) - WallTime{1h + (offset * 1s)};
    EXPECT_TRUE(error >= 0s && error < 2 * records * 1s / 15) << offset;
  }
  EXPECT_EQ(times.find({records}), std::nullopt);
}

TEST(ReadTimesTest, ForgetsFinishedRecords) {
  ReadTimes times{{{{5}, WallTime{1s}}, {{9}, WallTime{2s}}}};
  EXPECT_EQ(times.begin_commit({5}, WallTime{}, 16), (std::vector<ReadTime>{{{9}, WallTime{2s}}}));
}

}  // namespace
}  // namespace tarry::core
