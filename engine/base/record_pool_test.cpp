#include "engine/base/record_pool.hpp"

#include <gtest/gtest.h>

#include <string>

namespace tarry {
namespace {

TEST(PackedRecordTest, KeepsNullApartFromEmptyAndHeadersInOrder) {
  using namespace std::string_literals;
  for (const Bytes& key : {Bytes{}, Bytes{""}, Bytes{"k\0y"s}}) {
    for (const Bytes& value : {Bytes{}, Bytes{""}, Bytes{std::string(70'000, 'v')}}) {
      const Record record{{7}, std::nullopt, key, value, {{"a", {}}, {"", ""}, {"a", "1"}}, true};
      const RecordPtr packed = pack(record);
      const Record copy = packed->unpack();
      EXPECT_EQ(
          std::tie(copy.offset, copy.timestamp, copy.key, copy.value, copy.headers, copy.has_damaged_headers),
          std::tie(record.offset, record.timestamp, key, value, record.headers, record.has_damaged_headers));
      EXPECT_EQ(memory_footprint(*packed), memory_footprint(record));
    }
  }
}

TEST(RecordPoolTest, ReusesABlockOnlyWhenNobodyElseHoldsIt) {
  RecordPool pool{1 << 20};
  RecordPtr held = pool.pack({.value = "first"});
  const void* block = held.get();
  pool.recycle(held);
  EXPECT_NE(pool.pack({.value = "other"}).get(), block);
  EXPECT_EQ(held->value(), "first");
  pool.recycle(std::move(held));
  EXPECT_EQ(pool.pack({.value = "third"}).get(), block);
}

TEST(RecordPoolTest, HoldsRecordsOfEverySizeAndStaysWithinItsLimit) {
  constexpr std::size_t limit = 200'000;
  RecordPool pool{limit};
  for (std::size_t size = 0; size < 80'000; size += 1 + (size / 200)) {
    const std::string value(size, static_cast<char>(size));
    RecordPtr record = pool.pack({.value = value});
    ASSERT_TRUE(record->value() == value);
    pool.recycle(std::move(record));
    ASSERT_LE(pool.unused_bytes(), limit);
  }
}

}  // namespace
}  // namespace tarry
