// Tests the whole engine in real time, against librdkafka's mock cluster. The simulator tests its behaviour
// under faults. These tests cover what needs real threads, real signals or the sanitizers.

#include "tarry/engine.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "engine/testing/mock_cluster.hpp"

namespace tarry {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

class EngineTest : public MockClusterTest {
 protected:
  void while_forwarding(Duration delay, auto body) {
    Engine engine{brokers};
    while_running(engine.route({.from = "in", .to = "out", .delay = delay}), body);
  }
};

TEST_F(EngineTest, ForwardsARecordIntactAndCommitsOnStop) {
  write({.key = "", .value = std::nullopt, .headers = {{"h", "\0\xFF"s}, {"h", std::nullopt}}});
  Record record;
  while_forwarding(5s, [&] { record = read(); });
  EXPECT_EQ(record.key, "");
  EXPECT_EQ(record.value, std::nullopt);
  ASSERT_EQ(record.headers.size(), 4);
  EXPECT_EQ(record.headers[0].value, "\0\xFF"s);
  EXPECT_EQ(record.headers[1].value, std::nullopt);
  EXPECT_EQ(record.headers[2].name + "=" + record.headers[2].value.value_or(""), "tarry-source=in/0/0");
  EXPECT_EQ(record.headers[3].name, "tarry-timestamp");
  const WallTime written{std::chrono::milliseconds{std::stoll(record.headers[3].value.value_or("0"))}};
  EXPECT_GE(record.timestamp, written + 5s);
  EXPECT_EQ(committed_offset(), 1);
}

TEST_F(EngineTest, KeepsOnlyTheNewestOfTheHeadersThatItAdded) {
  Record circled{.headers = {{"own", "1"}}};
  for (int round = 0; round < 100; ++round)
    circled.headers.push_back({"tarry-source", std::to_string(round)});
  write(circled);
  Record record;
  while_forwarding(0s, [&] { record = read(); });
  ASSERT_EQ(record.headers.size(), 1 + 16 + 2);
  EXPECT_EQ(record.headers[0].name, "own");
  EXPECT_EQ(record.headers[1].value, "84");
}

TEST_F(EngineTest, KeepsOrderThroughErrorsThatTheClientDoesNotRetry) {
  for (const char* value : {"a", "b", "c"}) write({.key = "k", .value = value});
  // librdkafka's mock checks no sequence numbers, so a long linger keeps the three records in one request.
  for (int i = 0; i < 2; ++i) fail_next_produce(RD_KAFKA_RESP_ERR_INVALID_RECORD);
  Engine engine{{.kafka = {{"bootstrap.servers", brokers}, {"linger.ms", "2000"}},
                 .routes = {{.from = "in", .to = "out", .delay = 6s, .retry = {1ms, 1ms}}}}};
  while_running(engine, [&] {
    for (const char* value : {"a", "b", "c"}) EXPECT_EQ(read().value, value);
  });
}

TEST_F(EngineTest, StartsAgainWhenTheLogEndsBeforeTheCommittedOffset) {
  ASSERT_EQ(rd_kafka_commit(consumer.get(), partition_at("in", 1000).get(), 0), RD_KAFKA_RESP_ERR_NO_ERROR);
  write({.value = "after the topic was recreated"});
  while_forwarding(0s, [&] { EXPECT_EQ(read().value, "after the topic was recreated"); });
  EXPECT_EQ(committed_offset(), 1);
}

TEST_F(EngineTest, StopsWhileTheBrokersAreDown) {
  rd_kafka_mock_broker_set_down(mock.get(), 1);
  EXPECT_NO_THROW(while_forwarding(0s, [] { std::this_thread::sleep_for(300ms); }));
}

TEST_F(EngineTest, AReloadAddsAndRemovesRoutesAndABadOneChangesNothing) {
  rd_kafka_mock_topic_create(mock.get(), "idle", 1, 1);
  const Route idle{.from = "idle", .to = "out"};
  const Route busy{.from = "in", .to = "out"};
  const auto config_of = [&](std::vector<Route> routes) {
    return Config{.kafka = {{"bootstrap.servers", brokers}}, .routes = std::move(routes)};
  };
  Engine engine{config_of({idle})};
  while_running(engine, [&] {
    engine.reload(config_of({idle, busy}));
    write({.value = "added"});
    EXPECT_EQ(read().value, "added");
    EXPECT_THROW(engine.reload(config_of({{.from = "in", .to = "handler:missing"}})), ConfigError);
    EXPECT_EQ(engine.stats().size(), 2);
    engine.reload(config_of({busy}));
    write({.value = "kept"});
    EXPECT_EQ(read().value, "kept");
  });
  EXPECT_EQ(engine.stats().size(), 1);
  EXPECT_EQ(engine.stats("in").delivered, 2);
}

TEST_F(EngineTest, RefusesBadRoutesAndProperties) {
  Engine engine{brokers};
  EXPECT_THROW(engine.route({.from = "in", .to = "in"}), ConfigError);
  EXPECT_THROW(engine.run(), ConfigError);
  Engine contradictory{{.kafka = {{"bootstrap.servers", brokers}, {"max.poll.interval.ms", "1000"}}}};
  EXPECT_THROW(contradictory.route({.from = "in", .to = "out"}).run(), ConfigError);
}

pid_t start_program(std::vector<std::string> args) {
  args.insert(args.begin(), {TARRY_PROGRAM, "run"});
  std::vector<char*> arguments(args.size() + 1);
  std::ranges::transform(args, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t pid = 0;
  if (posix_spawn(&pid, TARRY_PROGRAM, nullptr, nullptr, arguments.data(), environ) != 0)
    throw std::runtime_error{"cannot start tarry"};
  return pid;
}

int terminate(pid_t pid) {
  kill(pid, SIGTERM);
  int status = -1;
  waitpid(pid, &status, 0);
  return status;
}

TEST_F(EngineTest, TheProgramForwardsAndExitsCleanlyOnSigterm) {
  write({.value = "hello"});
  const pid_t pid =
      start_program({"-b", brokers, "--from", "in", "--to", "out", "--delay", "1s", "-X", "linger.ms=1"});
  EXPECT_EQ(read().value, "hello");
  EXPECT_EQ(terminate(pid), 0);
  EXPECT_EQ(committed_offset(), 1);
}

// Without the deadline, the program would wait for a session timeout, which is longer than this test may
// take.
TEST_F(EngineTest, TheProgramExitsAtItsDeadlineIfItCannotCommit) {
  constexpr std::int16_t offset_commit_api = 8;
  // The route's first commit only says where it begins, and must succeed.
  rd_kafka_mock_push_request_errors(mock.get(), offset_commit_api, 1, RD_KAFKA_RESP_ERR_NO_ERROR);
  for (int i = 0; i < 10'000; ++i) {
    rd_kafka_mock_push_request_errors(mock.get(), offset_commit_api, 1,
                                      RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED);
  }
  write({.value = "hello"});
  const std::string file = testing::TempDir() + "tarry-deadline-" + std::to_string(getpid());
  std::ofstream{file} << "engine.shutdown_timeout = '1s'\nroute = { from = 'in', to = 'out' }";
  const pid_t pid = start_program(
      {file, "-b", brokers, "-X", "session.timeout.ms=900000", "-X", "max.poll.interval.ms=900000"});
  EXPECT_EQ(read().value, "hello");
  EXPECT_EQ(terminate(pid), 0);
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace tarry
