#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>

#include <thread>

#include "sim/client/client.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

// One call at a time could take hours to use up every record's attempts, but here no call fails.
TEST(EndOfRun, DoesNotWaitForRetriesThatNoRecordNeeds) {
  const Scenario scenario = parse_scenario(R"(
    instances = 1
    route = { from = "in", to = "http://peer", schedule = "tarry", concurrency = 1, retry = { max_attempts = 5 }, dead_letter = "dead" }
    workload = { topic = "in", records = 50, rate = 10, start = "11s", delay = ["1s", "20s"] }
    fault = { kind = "sink-fail", topic = "tarry.in.schedules", at = "12s" })",
                                           "", known_names());
  const Result result = run_and_wait({.scenario = &scenario, .seed = Seed{1}});
  EXPECT_EQ(result.verdict, Verdict::pass) << result.error;
  EXPECT_GT(result.virtual_s, 300) << "the store is never written, so the run has to wait for a commit";
  EXPECT_LT(result.virtual_s, 3600);
}

TEST(EndOfRun, DoesNotWaitForAttemptsThatAnOutageLeavesUncounted) {
  const Scenario scenario = parse_scenario(R"(
    instances = 1
    route = { from = "in", to = "http://peer", ordering = "none", concurrency = 1, retry = { max_attempts = 5, outage = "wait" }, dead_letter = "dead" }
    workload = { topic = "in", records = 20, rate = 10 }
    fault = { kind = "sink-fail", at = "0s" })",
                                           "", known_names());
  const Result result = run_and_wait({.scenario = &scenario, .seed = Seed{1}});
  EXPECT_EQ(result.verdict, Verdict::pass) << result.error;
  EXPECT_LT(result.virtual_s, 2000) << "five rounds of attempts would take 3,100 s";
}

TEST(EndOfRun, ComesAlthoughTheSubjectWritesToItsSourceForEver) {
  add_subject("ticker", [](const Config& config, const std::stop_token& stop) {
    const client::Client producer = client::make_client(RD_KAFKA_PRODUCER, client::make_conf(config.kafka));
    const client::Topic source{rd_kafka_topic_new(producer.get(), "in", nullptr)};
    for (std::string tick = "tick"; !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::seconds{1}))
      rd_kafka_produce(source.get(), 0, RD_KAFKA_MSG_F_COPY, tick.data(), tick.size(), nullptr, 0, nullptr);
  });
  const Scenario scenario = parse_scenario(R"(
    instances = 1
    route = { from = "in", to = "out" }
    workload = { topic = "in", records = 5 })",
                                           "", known_names(), {.subject = "ticker"});
  const Result result = run_and_wait({.scenario = &scenario, .seed = Seed{1}});
  EXPECT_EQ(result.verdict, Verdict::fail) << result.error;
  EXPECT_GT(result.stats.held, 0);
  EXPECT_LT(result.virtual_s, 3600);
}

}  // namespace
}  // namespace tarry::sim
