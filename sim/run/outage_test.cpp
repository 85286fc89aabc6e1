// Each aborted transaction of an exactly-once route can cost a producer and its connections. An outage of the
// target must not turn that into a flood of connections.

#include <gtest/gtest.h>

#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

TEST(Outage, CostsAnExactlyOnceRouteOnlyAFewTransactionsASecond) {
  const Scenario scenario = parse_scenario(R"(
    instances = 1
    route = { from = "in", to = "out", guarantee = "exactly-once", retry = { backoff = "10ms", max_backoff = "100ms" } }
    workload = { topic = "in", records = 20, keys = 20, start = "11s" }
    fault = { kind = "sink-fail", at = "10s", for = "1m" })",
                                           "", known_names());
  const Result result = run_and_wait({.scenario = &scenario, .seed = Seed{1}});
  EXPECT_EQ(result.verdict, Verdict::pass) << result.error;
  EXPECT_GT(result.probes.at("transaction aborted"), 60);
  EXPECT_LT(result.probes.at("transaction aborted"), 5 * 60);
}

}  // namespace
}  // namespace tarry::sim
