#include "sim/workload/payload.hpp"

#include <gtest/gtest.h>
#include <snappy.h>

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <nlohmann/json.hpp>
#include <set>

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

Record record_from(const Workload& workload, std::int64_t index = 17) {
  Random random{static_cast<Seed>(index), "test"};
  return make_record(workload, index, static_cast<props::RecordId>(index), random);
}

TEST(Payload, ATemplateGetsTheTokenAndTheKeyAndKeepsOtherBraces) {
  const Record record = record_from(
      {.size = 0, .value = R"({"a": "{id}", "b": {"{key}": "{x}"}})", .headers = {{"by", "{key}"}}});
  EXPECT_EQ(record.value, R"({"a": "tarry0000017", "b": {"key-17": "{x}"}})");
  EXPECT_EQ(record.headers, (std::vector<Header>{{"by", "key-17"}}));
}

TEST(Payload, ATemplateWithoutTheTokenGetsItAsAHeader) {
  EXPECT_EQ(id_of(record_from({.value = "plain"})), props::RecordId{17});
}

TEST(Payload, AFilledJsonObjectHasItsSizeAndStaysValid) {
  for (const char* pattern : {R"({"a": "{id}"})", "{ }\n"}) {
    for (std::int64_t size = 21; size < 60; ++size) {
      const std::string value = record_from({.size = size, .value = pattern}).value.value_or("");
      EXPECT_EQ(std::ssize(value), size);
      EXPECT_TRUE(nlohmann::json::accept(value)) << value;
    }
  }
}

TEST(Payload, SizesCoverTheirRange) {
  std::set<std::size_t> sizes;
  for (int index = 0; index < 100; ++index)
    sizes.insert(record_from({.size = 22, .min_size = 20}, index).value.value_or("").size());
  EXPECT_EQ(sizes, (std::set<std::size_t>{20, 21, 22}));
}

TEST(Payload, TokensAreFoundAnywhereOnceEach) {
  const Record output{.key = "TARRY0000002",
                      .value = "tarry12 xtarry00000019 tarry0000001",
                      .headers = {{"h", "tarry0000003"}}};
  EXPECT_EQ(ids_in(output), (std::vector{props::RecordId{1}, props::RecordId{2}, props::RecordId{3}}));
}

}  // namespace
}  // namespace tarry::sim
