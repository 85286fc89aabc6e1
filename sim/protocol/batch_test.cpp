#include "sim/protocol/batch.hpp"

#include <gtest/gtest.h>

#include "sim/protocol/codec.hpp"

namespace tarry::sim::protocol {
namespace {

using namespace std::chrono_literals;

/// Decodes a batch of one record with a null key and value. The payload is never compressed, whatever
/// `compression` claims.
std::vector<Record> decode_one_record(std::int64_t timestamp, std::int64_t delta,
                                      std::int16_t compression = 0) {
  const std::string record =
      Encoder{}.write<std::int8_t>(0).varint(delta).varint(0).varint(-1).varint(-1).varint(0).finish();
  const std::string payload = Encoder{}.varint(std::ssize(record)).raw(record).finish();
  Batch batch{};
  batch.attributes = compression;
  batch.base_timestamp = timestamp;
  batch.count = 1;
  batch.payload = payload;
  return batch.records();
}

TEST(BatchTest, ReadsAnyTimestampThatAProducerCanWrite) {
  EXPECT_EQ(decode_one_record(1000, 5).at(0).timestamp, WallTime{1005ms});
  EXPECT_EQ(decode_one_record(-1, 0).at(0).timestamp, std::nullopt);
  EXPECT_EQ(decode_one_record(INT64_MAX, 0).at(0).timestamp, WallTime{std::chrono::years{8000}});
}

TEST(BatchTest, RefusesNumbersOutOfRange) {
  EXPECT_THROW(decode_one_record(INT64_MAX, 1), HarnessError);
  EXPECT_THROW(Decoder{std::string(11, '\xff')}.unsigned_varint(), HarnessError);
}

TEST(BatchTest, RefusesWhatIsNotCompressedAsItClaims) {
  for (std::int16_t compression = 1; compression < 8; ++compression)
    EXPECT_THROW(decode_one_record(0, 0, compression), HarnessError) << compression;
}

}  // namespace
}  // namespace tarry::sim::protocol
