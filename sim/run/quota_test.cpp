// A late request excuses a repeat. So a quota must report one only if the client gave up on the request.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/faults/fault_schedule.hpp"
#include "sim/faults/simulated_testbed.hpp"
#include "sim/run/known_names.hpp"
#include "sim/run/run_log.hpp"
#include "sim/scenario/parse.hpp"

namespace tarry::sim {
namespace {

using Cause = props::Unreachable::Cause;

/// Counts the events of a run in which one record earns a throttle of 20 s, and another is sent during it.
std::map<Cause, int> causes_with_timeout(int timeout_ms) {
  const Scenario scenario = parse_scenario(fmt::format(R"(
    instances = 1
    kafka = {{ "socket.timeout.ms" = {0}, "request.timeout.ms" = {0} }}
    cluster = {{ brokers = 1 }}
    route = {{ from = "in", to = "out" }}
    workload = {{ topic = "in", records = 2, keys = 1, size = 30000, rate = 1, start = "11s" }}
    fault = {{ kind = "quota", at = "10s", for = "1m", rate = "1KiB" }})",
                                                       timeout_ms),
                                           "", known_names());
  const auto log = capture_log();
  props::History history;
  Simulation simulation{Seed{1}};
  std::optional<SimulatedTestbed> testbed;
  std::optional<FaultSchedule> faults;
  simulation.run([&] {
    FaultSchedule& schedule = faults.emplace(testbed.emplace(scenario, history, ""));
    simulation.scheduler().sleep_until(schedule.next_step_time());
    schedule.step();
    simulation.sleep_for(std::chrono::minutes{2});
  });
  std::map<Cause, int> causes;
  for (const props::Event& event : history) {
    if (const auto* unreachable = std::get_if<props::Unreachable>(&event)) ++causes[unreachable->cause];
  }
  return causes;
}

TEST(Quota, ReportsNoLateRequestIfTheClientWaits) {
  std::map<Cause, int> causes = causes_with_timeout(60'000);
  EXPECT_GT(causes[Cause::throttled], 0);
  EXPECT_EQ(causes[Cause::late_request], 0);
}

TEST(Quota, ReportsALateRequestIfTheClientGivesUp) {
  EXPECT_GT(causes_with_timeout(5'000)[Cause::late_request], 0);
}

}  // namespace
}  // namespace tarry::sim
