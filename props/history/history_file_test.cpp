#include "props/history/history_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

namespace tarry::props {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

std::string line_of(const auto& header_or_event) {
  std::string text;
  append_line(text, header_or_event);
  return text;
}

SavedHistory read(const std::string& text) {
  std::istringstream in{text};
  return read_history(in);
}

std::string error_in(const std::string& text) {
  try {
    read(text);
  } catch (const DamagedHistory& error) {
    return error.what();
  }
  return "no error";
}

const std::string header = line_of(HistoryHeader{.spec = {.routes = {{.name = "r"}}}});
const std::string end = line_of(Event{RunEnded{1min}});

TEST(HistoryFile, AnyKeyIsValidJsonAndIsReadBackExactly) {
  Produced record{10'006'100us, RecordId{17}, "t", 3, 10, 0, "key-17", 10s, 10s};
  EXPECT_EQ(line_of(Event{record}),
            R"({"t":10006100,"type":"produced","id":17,"topic":"t","partition":3,"partitions":10,"offset":0,)"
            R"("key":"key-17","sent":10000000,"timestamp":10000000})"
            "\n");
  for (const auto& [key, json] : {std::pair<std::optional<std::string>, const char*>{std::nullopt, "null"},
                                  {"", R"("")"},
                                  {"\"\n键", R"("\"\n键")"},
                                  {"ÿ", R"("ÿ")"},
                                  {"\xFF", R"("\u00ff")"}}) {
    record.key = key;
    const std::string line = line_of(Event{record});
    EXPECT_THAT(line, HasSubstr(std::string{R"("key":)"} + json + ","));
    EXPECT_EQ(std::get<Produced>(read(line).events.at(0)).key, key);
  }
}

TEST(HistoryFile, KeepsWhatIsEmptyApartFromWhatIsMissing) {
  const Delivered written{.t = 1s,
                          .route = "r",
                          .partition = 0,
                          .fingerprint = {UINT64_MAX, 0, 7},
                          .source = "",
                          .dead_letter = true,
                          .started = 0s};
  const auto delivery = std::get<Delivered>(read(header + line_of(Event{written}) + end).events.at(0));
  EXPECT_EQ(std::tie(delivery.id, delivery.partition, delivery.fingerprint, delivery.source,
                     delivery.dead_letter, delivery.started, delivery.appended),
            std::tie(written.id, written.partition, written.fingerprint, written.source, written.dead_letter,
                     written.started, written.appended));
}

TEST(HistoryFile, WritesNeverAsNull) {
  const std::string line = line_of(Event{Fault{1s, "sink-fail", never}});
  EXPECT_EQ(line, "{\"t\":1000000,\"type\":\"fault\",\"kind\":\"sink-fail\",\"until\":null}\n");
  EXPECT_EQ(std::get<Fault>(read(line).events.at(0)).until, never);
}

TEST(HistoryFile, SkipsWhatItDoesNotKnowAndToleratesAnEditor) {
  const SavedHistory saved = read("\xEF\xBB\xBF" + header + "\r\n" + R"({"t":1,"type":"new"})" + "\r\n" +
                                  R"({"t":2,"type":"cancelled","id":3,"new":[]})" + "\r\n" + end);
  EXPECT_TRUE(saved.header);
  EXPECT_EQ(saved.events.size(), 2);
}

TEST(HistoryFile, NamesTheDamagedLine) {
  const auto error_for = [](const std::string& line) { return error_in(header + line + '\n' + end); };
  EXPECT_EQ(error_for(R"({"t":1,"type":"cancel)"), "2: this is not valid JSON");
  EXPECT_EQ(error_for("[]"), "2: this is not a JSON object");
  EXPECT_EQ(error_for(R"({"t":1,"type":"cancelled"})"), R"(2: the field "id" is missing)");
  EXPECT_EQ(error_for(R"({"t":1,"type":"cancelled","id":-1})"), R"(2: the field "id" is not in range)");
  EXPECT_EQ(error_for(R"({"t":null,"type":"cancelled","id":1})"),
            R"(2: the field "t" is not a whole number)");
  EXPECT_THAT(error_for(R"({"t":1,"type":"instance","instance":1,"state":"odd"})"),
              HasSubstr("known values"));
  EXPECT_THAT(error_for(R"({"t":1,"type":"dropped","id":1,"route":"other"})"),
              HasSubstr(R"(no route "other")"));
  EXPECT_THAT(error_for(R"({"t":70000000,"type":"cancelled","id":1})"),
              StartsWith("3: this event is earlier"));
}

TEST(HistoryFile, RefusesAHistoryThatIsIncompleteOrTooNew) {
  const std::string event = line_of(Event{Cancelled{1s}});
  EXPECT_EQ(error_in(""), "1: the history has no events");
  EXPECT_EQ(error_in(header + event), "2: the history stops before the end of the run");
  const std::string record = line_of(Event{Produced{1s}});
  EXPECT_EQ(error_in(record + record), "2: an earlier record has the same id");
  EXPECT_EQ(error_in(line_of(HistoryHeader{}) + end), "1: the run has no routes");
  EXPECT_EQ(error_in(event + end), "2: the history has lost its first line");
  EXPECT_EQ(error_in(header + end + header + end), "3: a second run begins here");
  EXPECT_THAT(error_in(R"({"t":0,"type":"run","version":3})"), HasSubstr("version 3"));
}

}  // namespace
}  // namespace tarry::props
