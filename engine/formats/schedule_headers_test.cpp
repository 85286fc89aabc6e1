#include "engine/formats/schedule_headers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/formats/rfc3339.hpp"

namespace tarry::formats {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;

constexpr Timestamp sent{1'700'000'000'000ms};

HeaderFormat header_format(Schedule schedule) {
  return header_format_of({.from = "in", .to = "out", .schedule = schedule, .targets = {"allowed"}});
}

ScheduleRequest read(Schedule schedule, std::vector<Header> headers, Bytes key = "k", Bytes value = "v") {
  return header_format(schedule).read(
      {.timestamp = sent, .key = std::move(key), .value = std::move(value), .headers = std::move(headers)});
}

TEST(Rfc3339, ReadsEverySpellingAndNeverRoundsDown) {
  for (const char* text : {"2023-11-14T22:13:20Z", "2023-11-14t22:13:20z", "2023-11-14 22:13:20.000000Z",
                           "2023-11-15T06:13:20+08:00", "2023-11-14T18:43:20-03:30"}) {
    EXPECT_EQ(parse_rfc3339(text), sent) << text;
  }
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.5Z"), sent + 500ms);
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.000000001Z"), sent + 1ms);
  EXPECT_EQ(parse_rfc3339("2016-12-31T23:59:60Z"), parse_rfc3339("2017-01-01T00:00:00Z"));
}

TEST(Rfc3339, RefusesWhatIsNoInstant) {
  for (const char* text : {"", "2023-11-14", "2023-11-14T22:13:20", "2023-02-29T00:00:00Z",
                           "2023-11-14T24:00:00Z", "2023-11-14T22:13:20.Z", "2023-11-14T22:13:20Z!"}) {
    EXPECT_EQ(parse_rfc3339(text), std::nullopt) << text;
  }
}

TEST(TarryDialect, ReadsATimeOrADelayFromTheLastHeader) {
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-due", "soon"}, {"tarry-due", " 1700000000005\n"}}).due,
            sent + 5ms);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-due", "2023-11-14T22:13:21Z"}}).due, sent + 1s);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1h30m"}}).due, sent + 90min);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "-1s"}}).due, sent - 1s);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1us"}}).due, sent + 1ms);
}

TEST(TarryDialect, NamesAScheduleByItsKeyAndId) {
  const auto name = [](const char* key, const char* id) {
    return read(Schedule::tarry, {{"tarry-delay", "1s"}, {"tarry-id", id}}, key).name;
  };
  const ScheduleRequest cancel = read(Schedule::tarry, {{"tarry-cancel", "bc"}}, "a");
  EXPECT_TRUE(cancel.cancels);
  EXPECT_EQ(cancel.name, name("a", "bc"));
  EXPECT_NE(cancel.name, name("ab", "c"));
  EXPECT_NE(cancel.name, name("b", "bc"));
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1s"}}).name, no_cancel_key);
  // Stored by releases: the start of the SHA-256 of "1:abc".
  EXPECT_EQ(cancel.name, (CancelKey{0xfa, 0xc4, 0xd7, 0x52, 0x82, 0xe3, 0xde, 0x35, 0x8e, 0x8a, 0x42, 0xf2}));
}

TEST(TarryDialect, SaysWhyARecordCannotBeScheduled) {
  const std::vector<std::pair<std::vector<Header>, const char*>> cases{
      {{}, "neither tarry-due nor tarry-delay"},
      {{{"tarry-due", "1700000000"}}, "plainly not milliseconds"},
      {{{"tarry-due", "1700000000000000"}}, "plainly not milliseconds"},
      {{{"tarry-due", std::nullopt}}, "neither milliseconds"},
      {{{"tarry-due", "2023-11-14T22:13:20"}}, "neither milliseconds"},
      {{{"tarry-delay", "30"}}, "unit"},
      {{{"tarry-due", "0001-01-01T00:00:00Z"}}, "never set"},
      {{{"tarry-due", "1970-01-01T00:00:00Z"}}, "never set"},
      {{{"tarry-due", "1700000000000"}, {"tarry-delay", "1s"}}, "both"},
      {{{"tarry-delay", "1s"}, {"tarry-id", " "}}, "tarry-id is empty"},
      {{{"tarry-delay", "1s"}, {"tarry-cancel", "a"}}, "both tarry-cancel"},
  };
  for (const auto& [headers, reason] : cases) {
    const ScheduleRequest reading = read(Schedule::tarry, headers);
    EXPECT_THAT(reading.parse_error, HasSubstr(reason));
    EXPECT_FALSE(reading.is_cancel) << reason;
  }
  EXPECT_THAT(header_format(Schedule::tarry).read({.headers = {{"tarry-delay", "1s"}}}).parse_error,
              HasSubstr("no timestamp"));
  for (const auto stamp : {0ms, 1'700'000'000ms, 200'000'000'000'000ms}) {
    EXPECT_THAT(header_format(Schedule::tarry)
                    .read({.timestamp = Timestamp{stamp}, .headers = {{"tarry-delay", "1s"}}})
                    .parse_error,
                HasSubstr("plainly not milliseconds"));
  }
}

TEST(SpringDialect, ReadsTheLastBigInteger) {
  const std::string name = "retry_topic-backoff-timestamp";
  EXPECT_EQ(read(Schedule::spring, {{name, "\x01"}, {name, "\x01\x8b\xcf\xe5\x68\x00"s}}).due, sent);
  EXPECT_EQ(read(Schedule::spring, {{name, "\0\0\x01\x8b\xcf\xe5\x68\x00"s}}).due, sent);
  EXPECT_THAT(read(Schedule::spring, {{name, "1700000000000"}}).parse_error, HasSubstr("1 to 8 bytes"));
  EXPECT_THAT(read(Schedule::spring, {{name, "\x8b\xcf\xe5\x68\x00"s}}).parse_error,
              HasSubstr("plainly not"));
  EXPECT_THAT(read(Schedule::spring, {}).parse_error, HasSubstr("has no " + name));
}

TEST(Etf1Dialect, ReadsTheFirstEpochAndCancelsByANullValue) {
  const ScheduleRequest reading =
      read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}, {"scheduler-epoch", "1700000002"}});
  const ScheduleRequest cancel = read(Schedule::etf1, {}, "k", std::nullopt);
  EXPECT_EQ(std::tuple(reading.due, reading.is_cancel), std::tuple(sent + 1s, false));
  EXPECT_EQ(std::tuple(cancel.name, cancel.cancels), std::tuple(reading.cancel_key, true));
  EXPECT_THAT(read(Schedule::etf1, {{"scheduler-epoch", "1700000000000"}}).parse_error,
              HasSubstr("plainly not seconds"));
  EXPECT_THAT(read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}}, std::nullopt).parse_error,
              HasSubstr("no key"));
}

TEST(Etf1Dialect, GoesOnlyToAnAllowedTopic) {
  const auto to = [](const char* topic) {
    return read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}, {"scheduler-target-topic", topic}});
  };
  EXPECT_EQ(to("allowed").topic, "allowed");
  EXPECT_EQ(to("out").parse_error, "");
  EXPECT_THAT(to("payments").parse_error, HasSubstr("not among the route's `targets`"));
  EXPECT_EQ(to("payments").topic, "");
}

TEST(Etf1Dialect, DeliversUnderTheTargetKey) {
  const Record record = header_format(Schedule::etf1)
                            .rewrite({.timestamp = sent + 999ms,
                                      .key = "id",
                                      .value = "v",
                                      .headers = {{"scheduler-target-key", "order-1"}}});
  EXPECT_EQ(record.key, "order-1");
  EXPECT_EQ(record.headers, (std::vector<Header>{{"scheduler-target-key", "order-1"},
                                                 {"scheduler-timestamp", "1700000000"},
                                                 {"scheduler-key", "id"},
                                                 {"scheduler-topic", "in"}}));
}

}  // namespace
}  // namespace tarry::formats
