#include "engine/config/operator_request.hpp"

#include <gmock/gmock.h>

#include <CLI/CLI.hpp>

#include "engine/config/validate.hpp"

namespace tarry::config {
namespace {

std::string refusal_of(const std::string& line) {
  const Config config = validated(
      {.routes = {{.from = "a", .to = "out"}, {.from = "b", .to = "out", .schedule = Schedule::tarry}}});
  try {
    routes_for(parse_operator_request(line), config);
    return "accepted";
  } catch (const ConfigError& error) {
    return error.what();
  }
}

TEST(OperatorRequest, TakesARecordByItsDeliveryIdAndAKeyThatIsEmpty) {
  EXPECT_EQ(parse_operator_request("skip a/3/17@1930000000000").source.value_or(SourceName{}).offset,
            Offset{17});
  CLI::App app;
  OperatorRequest request;
  add_operator_commands(app, request, [](CLI::App&) {});
  const std::array arguments{"tarry", "redrive", "--key", ""};
  app.parse(std::ssize(arguments), arguments.data());
  EXPECT_EQ(request.key, "");
  EXPECT_EQ(parse_operator_request("redrive --since 2h").since_ago, std::chrono::hours{2});
  EXPECT_EQ(parse_operator_request("redrive --since 1970-01-01T00:00:01Z").since,
            Timestamp{std::chrono::seconds{1}});
}

TEST(OperatorRequest, NamesWhatIsWrong) {
  for (const auto& [line, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"status", "accepted"},
           {"halt", "does not begin with"},
           {"pause", "say which route with --route: a, b"},
           {"pause --route c", R"(there is no route "c")"},
           {"skip a/0 --route a", "is not TOPIC/PARTITION/OFFSET"},
           {"skip b/0/1 --route a --drop", R"(reads "a", and not "b")"},
           {"skip a/0/1 --route a", "has no `dead_letter` topic"},
           {"redrive --route a --rate nan", "is not a number"},
           {"schedules list --route a", "has no `schedule`"},
           {"schedules fire --route b --key k", "--key requires --id"},
           {"schedules cancel --route b", "is required"},
           {"schedules add --route b --key k --due 14:30", "is not a time"},
           {"schedules add --route b --key k --delay 1h --due 2031-03-01T14:30:00Z", "Exactly 1 option"}}) {
    EXPECT_THAT(refusal_of(line), testing::HasSubstr(cause)) << line;
  }
}

}  // namespace
}  // namespace tarry::config
