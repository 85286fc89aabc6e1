#include "engine/commands/dead_letter.hpp"

#include <gmock/gmock.h>

#include "engine/base/command.hpp"
#include "engine/config/validate.hpp"
#include "engine/sinks/added_headers.hpp"
#include "engine/testing/sink_driver.hpp"

namespace tarry::commands {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class DeadLetters : public testing::Test {
 protected:
  std::optional<DeadLetter> read(std::vector<Header> headers) {
    return read_dead_letter({.offset = {9}, .headers = std::move(headers)}, PartitionId{1},
                            config.routes.front(), config);
  }
  static std::vector<Header> written_by(const Route& route, std::vector<Header> own = {}) {
    core::Send send = send_of({.offset = {17}, .timestamp = WallTime{std::chrono::seconds{1}}});
    send.dead_letter_reason = "why";
    std::ranges::move(sinks::added_headers(route, send), std::back_inserter(own));
    return own;
  }
  static std::vector<Header> written_by_spring(const std::string& prefix, const std::string& topic) {
    return {{"own", "x"},
            {prefix + "original-topic", topic},
            {prefix + "original-partition", "\0\0\0\2"s},
            {prefix + "original-offset", "\0\0\0\0\0\0\1\0"s},
            {prefix + "exception-stacktrace", "at"},
            {"kafka_dlt-original-consumer-group", "service"},
            {"retry_topic-attempts", "\0\0\0\3"s}};
  }

  Config config = config::validated({.routes = {{.from = "in", .to = "out", .dead_letter = "dead"}}});
};

TEST_F(DeadLetters, TarrysOwnLoseOnlyTheHeadersThatThisRouteAdded) {
  const std::vector<Header> own{{"tarry-source", "earlier/0/1"},
                                {"kafka_dlt-original-topic", "earlier"},
                                {"retry_topic-attempts", "1"}};
  const DeadLetter letter = read(written_by(config.routes.front(), own)).value_or(DeadLetter{});
  EXPECT_EQ(letter.id, "in/3/17@1000 tarry.in");
  EXPECT_EQ(letter.source_partition, PartitionId{3});
  EXPECT_EQ(letter.original.headers, own);
}

TEST_F(DeadLetters, SpringsAreReadFromItsRecovererAndItsRetryTopics) {
  for (const char* prefix : {"kafka_dlt-", "kafka_"}) {
    const DeadLetter letter = read(written_by_spring(prefix, "in")).value_or(DeadLetter{});
    EXPECT_EQ(letter.id, "in/2/256@-1");
    EXPECT_THAT(letter.original.headers, ElementsAre(Header{"own", "x"}));
    EXPECT_EQ(read(written_by_spring(prefix, "out")).value_or(DeadLetter{}).id, "out/2/256@-1");
    EXPECT_FALSE(read(written_by_spring(prefix, "elsewhere")));
  }
}

TEST_F(DeadLetters, AnotherGroupsBelongToTheRouteOnlyIfItStartedFromThatGroup) {
  Route former = config.routes.front();
  former.group = "former";
  EXPECT_FALSE(read(written_by(former)));
  Record redriven{.headers = {redrive_mark(former)}};
  Record copy = redriven;
  EXPECT_FALSE(take_redrive_mark(copy, config.routes.front()));

  config.routes.front().start = "group:former";
  EXPECT_EQ(read(written_by(former)).value_or(DeadLetter{}).id, "in/3/17@1000 former");
  EXPECT_TRUE(take_redrive_mark(redriven, config.routes.front()));
}

TEST_F(DeadLetters, OneWithoutHeadersBelongsToTheRouteUnlessAnotherSharesTheTopic) {
  EXPECT_EQ(read({}).value_or(DeadLetter{}).id, "dead/1/9@-1");
  config::add_route(config.routes, {.from = "in", .to = "other", .name = "other", .dead_letter = "dead"});
  EXPECT_FALSE(read({}));
  EXPECT_FALSE(read(written_by(config.routes.back())));
  EXPECT_TRUE(read(written_by(config.routes.front())));
}

}  // namespace
}  // namespace tarry::commands
