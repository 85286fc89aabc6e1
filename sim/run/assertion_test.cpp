// A failed TARRY_ASSERT ends a simulated run as a violation of the check `assertion`, and shrinks like any
// other.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "engine/base/assert.hpp"
#include "engine/base/probe_hooks.hpp"
#include "sim/explore/shrink.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/runner.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

/// Forwards nothing. Like the engine, it checks an invariant only if it is asked to. A clock jump breaks it.
void assume_steady_wall_clock(const Config& /*config*/, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const auto before = std::chrono::system_clock::now();
    std::this_thread::sleep_for(1s);
    const bool clock_went_forward = std::chrono::system_clock::now() > before;
    if (probe_hooks.check_invariants) TARRY_ASSERT(clock_went_forward);
  }
}

constexpr const char* scenario_text = R"(
  subject = "steady-clock"
  instances = 2
  route = { from = "in", to = "out" }
  workload = { topic = "in", records = 40, rate = 4 }
  fault = [{ at = "2s", kind = "crash", instance = 2, for = "1s" },
           { at = "4s", kind = "rebalance" },
           { at = "6500ms", kind = "clock-jump", instance = 1, by = "-1m", for = "10s" }])";

class FailedAssertion : public testing::Test {
 protected:
  static void SetUpTestSuite() { add_subject("steady-clock", assume_steady_wall_clock); }
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  static Result run(const RunRequest& request) {
    Result outcome;
    Runner runner{1};
    runner.run_twice(request, "", [&](const Result& result) { outcome = result; });
    runner.finish();
    return outcome;
  }

  [[nodiscard]] std::string read(const char* name) const {
    std::ifstream file{folder / name};
    return {std::istreambuf_iterator<char>{file}, {}};
  }

  Scenario scenario = parse_scenario(scenario_text, "", known_names());
  std::filesystem::path folder = testing::TempDir() + "tarry-assertion-" + std::to_string(getpid());
};

TEST_F(FailedAssertion, EndsTheRunAtOnceAndIsItsOnlyViolation) {
  const Result result = run({.scenario = &scenario, .seed = Seed{7}, .out = folder});
  EXPECT_EQ(result.exit_code(), ExitCode::failed) << result.error;
  EXPECT_EQ(result.seed, Seed{7});
  EXPECT_LT(result.virtual_s, 8);
  ASSERT_THAT(result.violations, ElementsAre(Field(&props::Violation::check, "assertion")));
  EXPECT_THAT(result.violations[0].example,
              testing::ContainsRegex("assertion_test.cpp:.*clock_went_forward"));
  EXPECT_THAT(read("history.jsonl"), HasSubstr("clock-jump"));
  EXPECT_THAT(read("run.log"), HasSubstr("clock_went_forward"));
  EXPECT_THAT(read("report.html"), HasSubstr("Why assertion fails"));
  EXPECT_THAT(read("report.html"), HasSubstr("<td>loss<td>not applied"));
}

TEST_F(FailedAssertion, CanBeExpectedByAScenario) {
  scenario =
      parse_scenario(std::string{scenario_text} + "\nexpect.violations = ['assertion']", "", known_names());
  EXPECT_EQ(run({.scenario = &scenario}).verdict, Verdict::pass);
}

TEST_F(FailedAssertion, FailsAScenarioThatExpectsAnotherViolation) {
  scenario.expect.violations = {"loss"};
  EXPECT_EQ(run({.scenario = &scenario}).verdict, Verdict::fail);
}

TEST_F(FailedAssertion, ShrinksToTheFaultThatCausesIt) {
  Failure failure = failures_of(scenario, run({.scenario = &scenario, .seed = scenario.seed})).at(0);
  failure.file = folder / "shrunk.toml";
  shrink(failure, 1, 4min);

  const Scenario shrunk = load_scenario(failure.file, known_names());
  EXPECT_THAT(shrunk.faults, ElementsAre(Field(&Fault::kind, "clock-jump")));
  EXPECT_LT(count_records(shrunk), count_records(scenario));
  EXPECT_THAT(run({.scenario = &shrunk, .seed = shrunk.seed}).violations,
              ElementsAre(Field(&props::Violation::check, "assertion")));
}

}  // namespace
}  // namespace tarry::sim
