#include "sim/run/execute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "props/checks/fault_windows.hpp"
#include "sim/faults/active_fault.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/text.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

// How long past every deadline a run waits before it calls a record lost rather than late.
constexpr Duration least_patience = 2min;

/// Begins and heals the faults, each at its time. At one time, healing comes first.
void inject_faults(Testbed& testbed, std::deque<ActiveFault>& active_faults) {
  FiberScheduler& scheduler = Simulation::current().scheduler();
  std::multimap<Instant, ActiveFault*> healing;
  const auto advance_to = [&](Instant time) {
    for (; !healing.empty() && healing.begin()->first <= time; healing.erase(healing.begin())) {
      scheduler.sleep_until(healing.begin()->first);
      healing.begin()->second->heal();
    }
    if (time != never) scheduler.sleep_until(time);
  };
  for (const Fault& fault : testbed.scenario->faults) {
    advance_to(fault.at);
    ActiveFault& active_fault = active_faults.emplace_back(testbed, fault);
    inject(active_fault);

    if (fault.lasts && active_fault.heal) healing.emplace(fault.end(), &active_fault);
  }
  advance_to(never);
}

/// When the last window closes, leaving aside those that never do.
Instant end_of_windows(const Scenario& scenario, Duration time_to_recover) {
  Instant end = props::startup_window;
  for (const Fault& fault : scenario.faults) {
    end = std::max(end, fault.at + fault.lasts.value_or(0s) + time_to_recover);
  }
  return end;
}

/// The longest that a route can spend on one record before it is delivered or given up.
Duration longest_struggle(const Scenario& scenario) {
  Duration longest{};
  for (const Route& route : scenario.config.routes) {
    const Duration attempt = longest_call(scenario, route) + client_timeouts(scenario.config.kafka).request;
    Duration struggle = attempt;
    if (const auto backoffs = total_backoff(route); backoffs && route.on_give_up != GiveUp::block) {
      const std::int64_t attempts = std::min(route.retry.max_attempts.value_or(1), limits::time / attempt);
      // Failing records take turns, and in transactions one at a time.
      const std::size_t at_once = concurrent_retries(route);
      const std::size_t turns = 1 + (count_records(scenario) / at_once);
      struggle += std::min(limits::time / attempt, static_cast<std::int64_t>(turns - 1) * attempts) * attempt;
      struggle +=
          std::min(*backoffs + (attempts * attempt), route.retry.give_up_after.value_or(limits::time));
    }
    longest = std::max(longest, struggle);
  }
  return std::min(longest, limits::time);
}

void await_the_end(Testbed& testbed) {
  Simulation& simulation = Simulation::current();
  const Scenario& scenario = *testbed.scenario;
  const Duration time_to_recover = recovery(scenario);
  const Duration patience =
      scenario.expect.late + longest_struggle(scenario) + std::max(time_to_recover, least_patience);
  Instant quiet_from = end_of_windows(scenario, time_to_recover);
  for (const Workload& workload : scenario.workloads) {
    quiet_from = std::max(quiet_from, workload.last_due());
  }

  for (;; simulation.sleep_for(1s)) {
    simulation.scheduler().sleep_until(quiet_from);
    if (testbed.unfinished_workloads == 0 && testbed.recorder.is_settled() &&
        !testbed.instances.any_stopping()) {
      return;
    }
    quiet_from = std::max(quiet_from, testbed.recorder.last_activity());
    if (simulation.now() > quiet_from + patience) break;
  }
  if (testbed.unfinished_workloads > 0)
    throw HarnessError{"a workload's records were never all acknowledged"};
  testbed.instances.report_stuck();
}

}  // namespace

std::vector<std::string> execute(const Scenario& scenario, Simulation& simulation, props::History& history) {
  std::optional<Testbed> testbed;
  std::deque<ActiveFault> active_faults;
  simulation.run([&] {
    testbed.emplace(scenario, history);
    inject_faults(*testbed, active_faults);
    await_the_end(*testbed);
    testbed->recorder.report_buffer_peaks();
  });
  std::vector<std::string> ineffective;
  for (const ActiveFault& active_fault : active_faults) {
    if (active_fault.took_effect) continue;
    ineffective.push_back(
        fmt::format("{} at {}", active_fault.fault.kind, duration_to_text(active_fault.fault.at)));
  }
  return ineffective;
}

}  // namespace tarry::sim
