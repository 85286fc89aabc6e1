// The simulator finds a real bug in librdkafka: before 2.4.0, resuming a partition that is not paused rewinds
// it.

#include <gtest/gtest.h>

#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"
#include "sim/subjects/recipes/clients.hpp"
#include "tarry/sim.hpp"

namespace tarry::sim {
namespace {

/// A correct forwarder, except that it needlessly resumes its partition after the tenth record.
void forward_with_a_stray_resume(const Config& config, const std::stop_token& stop) {
  recipes::Producer producer{config.kafka, config.routes.front()};
  recipes::Consumer consumer{config.kafka, config.routes.front(), "earliest"};
  for (int forwarded = 0; !stop.stop_requested();) {
    const recipes::Message message = consumer.poll(std::chrono::milliseconds{100});
    if (!message || !producer.forward(*message)) continue;
    consumer.commit(*message);
    if (++forwarded == 10) consumer.resume(0);
  }
}

TEST(StrayResume, RepeatsRecordsOnlyOnOldLibrdkafka) {
  add_subject("stray-resume", forward_with_a_stray_resume);
  const Scenario scenario = parse_scenario(R"(
    subject = "stray-resume"
    topic = { name = "in", partitions = 1 }
    route = { from = "in", to = "out" }
    workload = { topic = "in", records = 20, rate = 1 })",
                                           "", known_names());
  const Result outcome = run_and_wait({.scenario = &scenario});
  EXPECT_EQ(outcome.stats.delivered, 20);
  EXPECT_EQ(outcome.stats.duplicates, rd_kafka_version() < 0x02040000 ? 10 : 0);
}

}  // namespace
}  // namespace tarry::sim
