#include <gtest/gtest.h>

#include "sim/run/known_names.hpp"
#include "sim/run/run_fixture.hpp"
#include "sim/scenario/parse.hpp"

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

}  // namespace
}  // namespace tarry::sim
