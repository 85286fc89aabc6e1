#include "engine/base/units.hpp"

#include <gtest/gtest.h>

#include "engine/base/text.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;

TEST(Durations, AreReadAsPeopleWriteThem) {
  const std::vector<std::pair<const char*, Duration>> cases{
      {"500us", 500us},    {"20ms", 20ms},      {"1h30m", 90min},     {"7d", 168h},    {"0", 0s},
      {"-2s", -2s},        {"0.5m", 30s},       {"0.1s", 100ms},      {" 30 S ", 30s}, {"PT30S", 30s},
      {"30 seconds", 30s}, {"P1DT1M", 1441min}, {"1 h 5 min", 65min},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(parse_duration(text), expected) << text;
}

TEST(Durations, AreRefusedWhenUnclear) {
  for (const char* text :
       {"", "30", "s", "1.2.3s", "1,5s", "5 fortnights", "1s1s", "1s1h", "1h30", "P1M", "1e3s", "40000d"}) {
    EXPECT_THROW(parse_duration(text), ConfigError) << text;
  }
}

TEST(Durations, ArePrintedExactly) {
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(-(25h + 1500us)), "-1d1h1ms500us");
  EXPECT_EQ(parse_duration(format_duration(max_duration - 1us)), max_duration - 1us);
}

TEST(Quotes, AreCutBetweenCharactersAndEvenIfNotUtf8) {
  EXPECT_EQ(quote("订单号", 4), "\"订单...\"");
  EXPECT_EQ(quote(std::string(1000, '\x80'), 4).size(), 12U);
}

TEST(Sizes, TellBinaryUnitsFromDecimal) {
  EXPECT_EQ(parse_size("512KiB"), 524'288);
  EXPECT_EQ(parse_size("1.5 mib"), 1'572'864);
  EXPECT_EQ(parse_size("2MB"), 2'000'000);
  EXPECT_EQ(parse_size("1000"), 1000);
  EXPECT_EQ(format_size(3 << 20), "3MiB");
  EXPECT_EQ(format_size(1000), "1000B");
  for (const char* text : {"", "64M", "-1", "2000GiB"}) EXPECT_THROW(parse_size(text), ConfigError) << text;
}

}  // namespace
}  // namespace tarry
