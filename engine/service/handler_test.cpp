#include <gmock/gmock.h>

#include <latch>
#include <map>
#include <numeric>
#include <thread>

#include "engine/testing/mock_cluster.hpp"
#include "tarry/producer.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

using HandlerTest = MockClusterTest;

// Only the engine synchronizes the accesses to a key's state, so ThreadSanitizer checks that it does.
TEST_F(HandlerTest, HandlesKeysConcurrentlyAndEachKeyInOrderDespiteFailures) {
  constexpr int keys = 8;
  constexpr int records_per_key = 200;
  struct Key {
    std::vector<int> seen;
    int calls = 0;
  };
  std::array<Key, keys> state;
  {
    Producer writer{brokers, "in"};
    std::vector<std::jthread> threads;
    threads.reserve(keys);
    for (int key = 0; key < keys; ++key) {
      threads.emplace_back([&writer, key] {
        for (int i = 0; i < records_per_key; ++i) writer.send(std::to_string(key), std::to_string(i));
      });
    }
  }

  std::latch all_at_once{keys};
  std::latch all_done{std::ptrdiff_t{keys} * records_per_key};
  Engine engine{brokers};
  engine.route({.from = "in", .to = "handler:count", .concurrency = keys, .retry = {1ms, 1ms}});
  engine.handler("count", [&](const Message& message) {
    Key& key = state.at(std::stoul(std::string{message.key.value_or("")}));
    if (++key.calls == 1) all_at_once.arrive_and_wait();
    if (key.calls % 7 == 0) throw std::runtime_error{"not now"};
    if (key.calls % 11 == 0) throw 42;
    key.seen.push_back(std::stoi(std::string{message.value.value_or("")}));
    all_done.count_down();
  });
  while_running(engine, [&] { all_done.wait(); });

  std::vector<int> expected(records_per_key);
  std::iota(expected.begin(), expected.end(), 0);
  for (const Key& key : state) EXPECT_EQ(key.seen, expected);
  EXPECT_EQ(committed_offset(), keys * records_per_key);
  EXPECT_EQ(engine.stats("in").delivered, keys * records_per_key);
  EXPECT_EQ(engine.stats("in").retries, keys * (state[0].calls - records_per_key));
}

TEST_F(HandlerTest, ADeadLetterKeepsItsBytesAndHasSpringsHeaders) {
  write({.value = "fine"});
  write({.key = "\0"s, .value = std::nullopt, .headers = {{"h", std::nullopt}}});
  Engine engine{brokers};
  engine.route({.from = "in", .to = "handler:picky", .dead_letter = "out"});
  engine.handler("picky", [](const Message& message) {
    if (!message.value) throw Reject{std::string(511, 'x') + "é and much more"};
  });
  Record dead_letter;
  while_running(engine, [&] { dead_letter = read(); });

  EXPECT_EQ(dead_letter.key, "\0"s);
  EXPECT_EQ(dead_letter.value, std::nullopt);
  std::map<std::string, Bytes> headers;
  for (const auto& [name, value] : dead_letter.headers) headers[name] = value;
  EXPECT_EQ(headers.at("h"), std::nullopt);
  EXPECT_EQ(headers["kafka_dlt-original-topic"], "in");
  EXPECT_EQ(headers["kafka_dlt-original-partition"], "\0\0\0\0"s);
  EXPECT_EQ(headers["kafka_dlt-original-offset"], "\0\0\0\0\0\0\0\1"s);
  EXPECT_EQ(headers["kafka_dlt-exception-message"], std::string(511, 'x'));
  std::int64_t timestamp = 0;
  for (const char byte : headers["kafka_dlt-original-timestamp"].value_or("")) {
    timestamp = (timestamp * 256) + static_cast<unsigned char>(byte);
  }
  EXPECT_EQ(headers["tarry-timestamp"], std::to_string(timestamp));
  EXPECT_EQ(committed_offset(), 2);
  EXPECT_EQ(engine.stats("in").dead_lettered, 1);
}

TEST_F(HandlerTest, ADropIsCountedAndAStopWaitsForTheCall) {
  write({.value = "poison"});
  Engine engine{brokers};
  engine.route({.from = "in", .to = "handler:slow", .on_give_up = GiveUp::drop});
  engine.handler("slow", [&](const Message& /*message*/) {
    engine.stop();
    std::this_thread::sleep_for(300ms);
    throw Reject{"no"};
  });
  engine.run();
  EXPECT_EQ(engine.stats("in").dropped, 1);
  EXPECT_EQ(committed_offset(), 1);
}

TEST_F(HandlerTest, TheErrorNamesAMissingHandler) {
  Engine engine{brokers};
  engine.route({.from = "in", .to = "handler:ship"});
  EXPECT_THAT([&] { engine.run(); },
              testing::ThrowsMessage<ConfigError>(testing::HasSubstr(R"(the handler "ship")")));
}

}  // namespace
}  // namespace tarry
