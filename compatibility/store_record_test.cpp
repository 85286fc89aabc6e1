// The records that release 0.1.0 wrote to a schedule route's store still open whole. The expected values are
// those that tools/capture_stored.cpp wrote to the route's source.

#include "engine/formats/store_record.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <stdexcept>
#include <string>
#include <tuple>

#include "engine/formats/schedule_headers.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr PartitionId source_partition{1};
constexpr Timestamp written{1'700'000'000'123ms};
constexpr Timestamp due{4'000'000'000'456ms};
const Header due_header{"tarry-due", "4000000000456"};

struct Sample {
  std::string key;
  std::string value;  ///< Empty for a tombstone.
};

/// Each line of the file is "KEY=VALUE", with the value in hexadecimal.
Sample sample_on_line(int number) {
  std::ifstream samples{TARRY_SAMPLES "/0.1.0/stored/store-records.txt"};
  std::string line;
  for (int read = 0; read < number; ++read) {
    if (!std::getline(samples, line)) throw std::out_of_range{"there are too few samples"};
  }
  Sample sample{line.substr(0, line.find('=')), {}};
  for (std::size_t at = sample.key.size() + 1; at < line.size(); at += 2) {
    sample.value += static_cast<char>(std::stoi(line.substr(at, 2), nullptr, 16));
  }
  return sample;
}

void expect_schedule(const Sample& sample, const ScheduleKey& key, const CancelKey& cancel_key,
                     const Record& expected) {
  EXPECT_EQ(formats::decode_store_key(sample.key), (formats::StoreKey{source_partition, key}));
  EXPECT_EQ(formats::decode_store_entry(key, sample.value, {}).cancel_key, cancel_key);
  const Record record = formats::decode_store_record(key, sample.value);
  EXPECT_EQ(record.offset, key.offset);
  EXPECT_EQ(std::tie(record.timestamp, record.key, record.value, record.headers),
            std::tie(expected.timestamp, expected.key, expected.value, expected.headers));
}

TEST(ReleasedStoreRecord, HasAScheduleWithAnUnreadableDueTime) {
  expect_schedule(
      sample_on_line(1), {Timestamp{}, {3}, written}, {},
      {.timestamp = written, .key = "order-18", .value = "unpaid", .headers = {{"tarry-due", "soon"}}});
}

TEST(ReleasedStoreRecord, HasAScheduleThatTodaysCancelFinds) {
  const Record cancel{.key = "order-17", .headers = {{"tarry-cancel", "payment"}}};
  const CancelKey cancel_key =
      formats::header_format_of({.schedule = Schedule::tarry}).read(cancel).cancel_key;
  expect_schedule(sample_on_line(2), {due, {0}, written}, cancel_key,
                  {.timestamp = written,
                   .key = "order-17",
                   .value = "unpaid",
                   .headers = {due_header, {"tarry-id", "payment"}}});
}

TEST(ReleasedStoreRecord, HasANullKeyABinaryValueAndRepeatedHeaders) {
  expect_schedule(sample_on_line(3), {due, {1}, written}, {},
                  {.timestamp = written,
                   .key = std::nullopt,
                   .value = "\0\xFF"s,
                   .headers = {due_header, {"trace", std::nullopt}, {"trace", ""}}});
}

TEST(ReleasedStoreRecord, HasAnEmptyKeyANullValueAndNoTimestamp) {
  expect_schedule(sample_on_line(4), {due, {2}, Timestamp{-1ms}}, {},
                  {.timestamp = std::nullopt, .key = "", .value = std::nullopt, .headers = {due_header}});
}

// Compaction erases a schedule only if its tombstone has the very same key.
TEST(ReleasedStoreRecord, HasTheTombstoneThatIsWrittenToday) {
  const Record tombstone = formats::encode_store_record({0, source_partition, {due, {0}, written}});
  EXPECT_EQ(tombstone.key, sample_on_line(5).key);
  EXPECT_EQ(tombstone.value, std::nullopt);
}

}  // namespace
}  // namespace tarry
