#include "engine/formats/store_record.hpp"

#include <gtest/gtest.h>

namespace tarry::formats {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

constexpr ScheduleKey schedule_key{Timestamp{1'700'000'060'000ms}, {42}, Timestamp{1'700'000'000'000ms}};
constexpr CancelKey cancel_key{'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k', 'l'};
const Record record{schedule_key.offset, schedule_key.timestamp, "key", std::nullopt, {{"h", ""}}};

// Released versions have stored these bytes, so they must stay readable.
const std::string stored_key = "tarry/1 3 42 1700000000000 1700000060000";
const std::string stored_value = "abcdefghijkl\0\0\0\1\0\0\0\3key\xFF\xFF\xFF\xFF\0\0\0\1h\0\0\0\0"s;

TEST(StoreFormat, IsFixed) {
  const Record written = encode_store_record({0, PartitionId{3}, schedule_key, cancel_key, pack(record)});
  EXPECT_EQ(std::tuple(written.key, written.value), std::tuple(stored_key, stored_value));
  const Record tombstone = encode_store_record({0, PartitionId{3}, schedule_key});
  EXPECT_EQ(std::tuple(tombstone.key, tombstone.value), std::tuple(stored_key, std::nullopt));

  EXPECT_EQ(decode_store_key(stored_key), (StoreKey{PartitionId{3}, schedule_key}));
  const ScheduleEntry entry = decode_store_entry(schedule_key, stored_value, {7});
  EXPECT_EQ(std::tuple(entry.cancel_key, entry.size), std::tuple(cancel_key, memory_footprint(record)));
  const Record read = decode_store_record(schedule_key, stored_value);
  EXPECT_EQ(std::tie(read.offset, read.timestamp, read.key, read.value, read.headers),
            std::tie(record.offset, record.timestamp, record.key, record.value, record.headers));
}

TEST(StoreFormat, KeepsAMissingTimestampMissing) {
  const ScheduleKey without_timestamp =
      decode_store_key("tarry/1 0 0 -1 5").value_or(StoreKey{}).schedule_key;
  EXPECT_EQ(decode_store_record(without_timestamp, stored_value).timestamp, std::nullopt);
}

TEST(StoreFormat, SkipsOtherProgramsRecordsButThrowsOnDamageOrALaterVersion) {
  EXPECT_EQ(decode_store_key("order-17"), std::nullopt);
  for (const char* key :
       {"tarry/2 3 42 1 1", "tarry/1", "tarry/1 3 42 1", "tarry/1 -3 42 1 1", "tarry/1 3 4 1 1 "})
    EXPECT_THROW(decode_store_key(key), StoreError) << key;
  for (std::size_t size = 0; size < stored_value.size(); ++size)
    EXPECT_THROW(decode_store_record(schedule_key, stored_value.substr(0, size)), StoreError) << size;
  EXPECT_THROW(decode_store_record(schedule_key, stored_value + '!'), StoreError);
  EXPECT_THROW(decode_store_entry(schedule_key, "abcdefghijkl\xFF\xFF\xFF\xFF", {}), StoreError);
}

}  // namespace
}  // namespace tarry::formats
