#include "engine/formats/schedule_headers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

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

TEST(TarryHeaders, ReadsATimeOrADelayFromTheLastHeader) {
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-due", "soon"}, {"tarry-due", " 1700000000005\n"}}).due,
            sent + 5ms);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-due", "2023-11-14T22:13:21Z"}}).due, sent + 1s);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1h30m"}}).due, sent + 90min);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "-1s"}}).due, sent - 1s);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1us"}}).due, sent + 1ms);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-due", "1700000000005"}, {"tarry-delay", "1s"}}).due, sent + 1s);
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1s"}, {"tarry-due", "1700000000005"}}).due, sent + 5ms);
}

TEST(TarryHeaders, TheCancelKeyDependsOnTheKeyAndTheScheduleId) {
  const auto cancel_key = [](const char* key, const char* id) {
    return read(Schedule::tarry, {{"tarry-delay", "1s"}, {"tarry-id", id}}, key).cancel_key;
  };
  const ScheduleRequest cancel = read(Schedule::tarry, {{"tarry-cancel", "bc"}}, "a");
  EXPECT_TRUE(cancel.is_cancel);
  EXPECT_EQ(cancel.cancel_key, cancel_key("a", "bc"));
  EXPECT_NE(cancel.cancel_key, cancel_key("ab", "c"));
  EXPECT_NE(cancel.cancel_key, cancel_key("b", "bc"));
  EXPECT_EQ(read(Schedule::tarry, {{"tarry-delay", "1s"}}).cancel_key, no_cancel_key);
  // Stores hold this hash, so it must never change. It is the start of the SHA-256 of "1:abc".
  EXPECT_EQ(cancel.cancel_key,
            (CancelKey{0xfa, 0xc4, 0xd7, 0x52, 0x82, 0xe3, 0xde, 0x35, 0x8e, 0x8a, 0x42, 0xf2}));
}

TEST(TarryHeaders, SaysWhyARecordCannotBeScheduled) {
  const std::vector<std::pair<std::vector<Header>, const char*>> cases{
      {{}, "neither tarry-due nor tarry-delay"},
      {{{"tarry-due", "1700000000"}}, "plainly not milliseconds"},
      {{{"tarry-due", "1700000000000000"}}, "plainly not milliseconds"},
      {{{"tarry-due", std::nullopt}}, "neither milliseconds"},
      {{{"tarry-due", "2023-11-14T22:13:20"}}, "neither milliseconds"},
      {{{"tarry-delay", "30"}}, "unit"},
      {{{"tarry-due", "0001-01-01T00:00:00Z"}}, "never set"},
      {{{"tarry-due", "1970-01-01T00:00:00Z"}}, "never set"},
      {{{"tarry-delay", "1s"}, {"tarry-id", " "}}, "tarry-id is empty"},
      {{{"tarry-delay", "1s"}, {"tarry-cancel", "a"}}, "both tarry-cancel"},
  };
  for (const auto& [headers, reason] : cases) {
    const ScheduleRequest request = read(Schedule::tarry, headers);
    EXPECT_THAT(request.parse_error, HasSubstr(reason));
    EXPECT_FALSE(request.is_cancel) << reason;
  }
  EXPECT_THAT(header_format(Schedule::tarry).read({.headers = {{"tarry-delay", "1s"}}}).parse_error,
              HasSubstr("no timestamp"));
  for (const auto timestamp : {0ms, 1'700'000'000ms, 200'000'000'000'000ms}) {
    EXPECT_THAT(header_format(Schedule::tarry)
                    .read({.timestamp = Timestamp{timestamp}, .headers = {{"tarry-delay", "1s"}}})
                    .parse_error,
                HasSubstr("plainly not milliseconds"));
  }
}

TEST(SpringHeaders, ReadsTheLastBigInteger) {
  const std::string name = "retry_topic-backoff-timestamp";
  EXPECT_EQ(read(Schedule::spring, {{name, "\x01"}, {name, "\x01\x8b\xcf\xe5\x68\x00"s}}).due, sent);
  EXPECT_EQ(read(Schedule::spring, {{name, "\0\0\x01\x8b\xcf\xe5\x68\x00"s}}).due, sent);
  EXPECT_THAT(read(Schedule::spring, {{name, "1700000000000"}}).parse_error, HasSubstr("1 to 8 bytes"));
  EXPECT_THAT(read(Schedule::spring, {{name, "\x8b\xcf\xe5\x68\x00"s}}).parse_error,
              HasSubstr("plainly not"));
  EXPECT_THAT(read(Schedule::spring, {}).parse_error, HasSubstr("has no " + name));
}

TEST(Etf1Headers, ReadsTheFirstEpochAndCancelsByANullValue) {
  const ScheduleRequest request =
      read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}, {"scheduler-epoch", "1700000002"}});
  const ScheduleRequest cancel = read(Schedule::etf1, {}, "k", std::nullopt);
  EXPECT_EQ(std::tuple(request.due, request.is_cancel), std::tuple(sent + 1s, false));
  EXPECT_EQ(std::tuple(cancel.cancel_key, cancel.is_cancel), std::tuple(request.cancel_key, true));
  EXPECT_THAT(read(Schedule::etf1, {{"scheduler-epoch", "1700000000000"}}).parse_error,
              HasSubstr("plainly not seconds"));
  EXPECT_THAT(read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}}, std::nullopt).parse_error,
              HasSubstr("no key"));
}

TEST(Etf1Headers, GoesOnlyToAnAllowedTopic) {
  const auto to = [](const char* topic) {
    return read(Schedule::etf1, {{"scheduler-epoch", "1700000001"}, {"scheduler-target-topic", topic}});
  };
  EXPECT_EQ(to("allowed").topic, "allowed");
  EXPECT_EQ(to("out").parse_error, "");
  EXPECT_THAT(to("payments").parse_error, HasSubstr("not among the route's `targets`"));
  EXPECT_EQ(to("payments").topic, "");
}

TEST(Etf1Headers, DeliversUnderTheTargetKey) {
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
