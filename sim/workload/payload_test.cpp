#include "sim/workload/payload.hpp"

#include <gtest/gtest.h>
#include <snappy.h>

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_stream.hpp>

namespace tarry::sim {
namespace {

namespace io = boost::iostreams;

Record record_of(int size, std::int64_t index, Seed seed = Seed{1}) {
  Random random{seed, "test"};
  return make_record({.size = size}, index, static_cast<props::RecordId>(index), random);
}

std::size_t compressed_size(const auto& compressor, const std::string& bytes) {
  std::string compressed;
  io::filtering_ostream out;
  out.push(compressor);
  out.push(io::back_inserter(compressed));
  out << bytes;
  out.reset();
  return compressed.size();
}

TEST(Payload, ABatchOfValuesDoesNotCompress) {
  for (const int size : {100, 1001, 200'000}) {
    std::string batch;
    for (std::int64_t index = 0; batch.size() < 400'000; ++index)
      batch += record_of(size, index).value.value_or("");
    // The ids are text, so they do compress a little.
    const std::size_t least = batch.size() * 97 / 100;
    EXPECT_GT(compressed_size(io::gzip_compressor{}, batch), least) << size;
    EXPECT_GT(compressed_size(io::zstd_compressor{}, batch), least) << size;
    std::string compressed;
    EXPECT_GT(snappy::Compress(batch.data(), batch.size(), &compressed), least) << size;
  }
}

TEST(Payload, AValueHasItsSizeAndDependsOnlyOnTheRecordsId) {
  for (int size = 0; size <= 20; ++size) {
    const Record record = record_of(size, 17);
    EXPECT_EQ(std::ssize(record.value.value_or("")), size);
    EXPECT_EQ(id_of(record), props::RecordId{17});
    EXPECT_EQ(record.value, record_of(size, 17, Seed{2}).value);
  }
}

}  // namespace
}  // namespace tarry::sim
