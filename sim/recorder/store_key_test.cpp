#include "sim/recorder/store_key.hpp"

#include <gtest/gtest.h>

#include "sim/base/harness_error.hpp"

namespace tarry::sim {
namespace {

TEST(RecorderStoreKey, HasThePositionAndBothTimes) {
  EXPECT_EQ(decode_store_key("tarry/1 3 17 1700000000000 1700000060000"),
            (StoreKey{3, 17, 1'700'000'000'000, 1'700'000'060'000}));
}

TEST(RecorderStoreKey, ARecordMayLackATimestampAndADueTime) {
  EXPECT_EQ(decode_store_key("tarry/1 0 0 -1 0"), (StoreKey{0, 0, -1, 0}));
}

TEST(RecorderStoreKey, EachNumberMayReachItsLimit) {
  EXPECT_EQ(decode_store_key("tarry/1 2147483647 9223372036854775807 1125899906842624 1125899906842624"),
            (StoreKey{INT32_MAX, INT64_MAX, std::int64_t{1} << 50, std::int64_t{1} << 50}));
}

TEST(RecorderStoreKey, AnotherProgramsKeyIsIgnored) {
  for (const char* key : {"", "tarry", "order-17", " tarry/1 0 0 0 0", "Tarry/1 0 0 0 0"})
    EXPECT_EQ(decode_store_key(key), std::nullopt) << key;
}

TEST(RecorderStoreKey, ADamagedKeyOrALaterVersionIsAnError) {
  for (const char* key : {"tarry/", "tarry/1", "tarry/2 0 0 0 0", "tarry/10 0 0 0 0", "tarry/1 0 0 0",
                          "tarry/1 0 0 0 0 0", "tarry/1 0 0 0 0 ", "tarry/1 0  0 0 0", "tarry/1 0 x 0 0",
                          "tarry/1 -1 0 0 0", "tarry/1 0 -1 0 0", "tarry/1 0 0 -2 0", "tarry/1 0 0 -10 0",
                          "tarry/1 0 0 0 -1", "tarry/1 2147483648 0 0 0", "tarry/1 0 9223372036854775808 0 0",
                          "tarry/1 0 0 1125899906842625 0", "tarry/1 0 0 0 1125899906842625"}) {
    EXPECT_THROW(decode_store_key(key), HarnessError) << key;
  }
}

}  // namespace
}  // namespace tarry::sim
