#include "props/history/history.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tarry::props {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(History, EventsAreValidJsonForAnyKey) {
  Produced record{10'006'100us, RecordId{17}, "t", 3, 10, 0, "key-17", 10s, 10s};
  EXPECT_EQ(to_json(record),
            R"({"t":10006100,"type":"produced","id":17,"topic":"t","partition":3,"partitions":10,"offset":0,)"
            R"("key":"key-17","sent":10000000,"timestamp":10000000})");
  for (const auto& [key, json] : {std::pair<std::optional<std::string>, const char*>{std::nullopt, "null"},
                                  {"\"\n键", R"("\"\n键")"},
                                  {"\xFF", R"("\u00ff")"}}) {
    record.key = key;
    EXPECT_THAT(to_json(record), HasSubstr(std::string{R"("key":)"} + json + ","));
  }
  EXPECT_EQ(to_json(Fault{1s, "sink-fail", never}),
            R"({"t":1000000,"type":"fault","kind":"sink-fail","until":null})");
}

}  // namespace
}  // namespace tarry::props
