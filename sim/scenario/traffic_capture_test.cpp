#include "sim/scenario/traffic_capture.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "tarry/config.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

std::vector<TrafficCapture::Entry> read(const std::string& text) {
  const std::string path = testing::TempDir() + "tarry-capture-" + std::to_string(getpid());
  std::ofstream{path, std::ios::binary} << text;
  const TrafficCapture capture = read_traffic_capture(path);
  std::filesystem::remove(path);
  return capture.entries;
}

TEST(TrafficCapture, KeepsEveryByteAndTellsNullFromEmpty) {
  const Record record =
      read("{\"key\":\"订\xFF\x80\\u0001\\u00e9\",\"payload\":null,\"headers\":[\"a\",\"\",\"a\",null]}")
          .at(0)
          .record;
  EXPECT_EQ(record.key, "订\xFF\x80\x01é");
  EXPECT_EQ(record.value, std::nullopt);
  EXPECT_EQ(record.headers, (std::vector<Header>{{"a", ""}, {"a", std::nullopt}}));
}

TEST(TrafficCapture, SortsByTimeButKeepsTheOrderOfEachPartition) {
  std::vector<std::pair<Bytes, Duration>> order;
  for (const auto& [since_start, record, schedule] : read(R"({"partition":0,"ts":1700000000500,"payload":"a"}
    {"partition":0,"ts":1700000000100,"payload":"b"}
    % Reached end of topic orders [0] at offset 2

    {"partition":1,"ts":-1,"payload":"c"}
    {"partition":1,"ts":1700000000200,"payload":"d"})")) {
    order.emplace_back(record.value, since_start);
  }
  EXPECT_EQ(order, (decltype(order){{"c", 0ms}, {"d", 0ms}, {"a", 300ms}, {"b", 300ms}}));
}

TEST(TrafficCapture, RefusesTimesInSeconds) {
  EXPECT_THROW(read(R"({"ts":1700000000,"payload":"a"})"), ConfigError);
  EXPECT_EQ(read(R"({"ts":1000,"payload":"a"})").size(), 1U);
}

}  // namespace
}  // namespace tarry::sim
