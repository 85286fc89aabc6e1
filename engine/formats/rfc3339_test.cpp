#include "engine/formats/rfc3339.hpp"

#include <gtest/gtest.h>

namespace tarry::formats {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

constexpr Timestamp instant{1'700'000'000'000ms};

void expect_refused(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) EXPECT_EQ(parse_rfc3339(text), std::nullopt) << text;
}

TEST(Rfc3339, ReadsEverySpellingOfAnInstant) {
  for (const char* text : {"2023-11-14T22:13:20Z", "2023-11-14t22:13:20z", "2023-11-14 22:13:20.000000Z",
                           "2023-11-15T06:13:20+08:00", "2023-11-14T18:43:20-03:30",
                           "2023-11-14T22:13:20-00:00", "2023-11-15T22:12:20+23:59"}) {
    EXPECT_EQ(parse_rfc3339(text), instant) << text;
  }
}

TEST(Rfc3339, RoundsUpToAMillisecond) {
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.5Z"), instant + 500ms);
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.000000001Z"), instant + 1ms);
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.00000000000000000001Z"), instant + 1ms);
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.9991Z"), instant + 1s);
  EXPECT_EQ(parse_rfc3339("1969-12-31T23:59:59.0001Z"), Timestamp{-999ms});
}

TEST(Rfc3339, CountsALeapSecondAsTheNextSecondAndKeepsItsFraction) {
  EXPECT_EQ(parse_rfc3339("2016-12-31T23:59:60Z"), Timestamp{1'483'228'800s});
  EXPECT_EQ(parse_rfc3339("2016-12-31T23:59:60.25Z"), Timestamp{1'483'228'800'250ms});
}

TEST(Rfc3339, ReadsOnlyYearsOfFourDigits) {
  EXPECT_EQ(parse_rfc3339("0000-01-01T00:00:00Z"), Timestamp{-62'167'219'200s});
  EXPECT_EQ(parse_rfc3339("9999-12-31T23:59:59Z"), Timestamp{253'402'300'799s});
  expect_refused({"23-11-14T22:13:20+08:00", "12023-11-14T22:13:20Z", "-023-11-14T22:13:20Z"});
}

TEST(Rfc3339, RefusesFieldsOutOfRange) {
  expect_refused({"2023-02-29T00:00:00Z", "2023-13-01T00:00:00Z", "2023-11-14T24:00:00Z",
                  "2023-11-14T22:13:61Z", "2023-11-14T22:13:20+24:00", "2023-11-14T22:13:20+08:60"});
}

TEST(Rfc3339, RefusesMissingAndExtraParts) {
  expect_refused({"", "2023-11-14", "2023-11-14T22:13:20", "2023-11-14T22:13:20.", "2023-11-14T22:13:20.5",
                  "2023-11-14T22:13:20.Z", "2023-11-14T22:13:20Z!", "2023-11-14T22:13:20Z\0"sv});
}

TEST(Rfc3339, RefusesTheExtensionsThatAbseilAccepts) {
  expect_refused({"infinite-future", "infinite-past", "     infinite-future     ", " 2023-11-14T22:13:20Z",
                  "2023-11-14T22:13:20Z ", "2023-1-4T22:13:20+08:00", "2023-11-14T22:13:20+08",
                  "2023-11-14T22:13:20+0800", "2023-11-14T22:13:20+08:00:00"});
}

}  // namespace
}  // namespace tarry::formats
