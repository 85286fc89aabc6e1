#include "sim/run/play.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "engine/config/units.hpp"
#include "engine/core/dispatcher.hpp"
#include "engine/core/retry.hpp"
#include "engine/core/target.hpp"
#include "engine/kafka/properties.hpp"
#include "props/windows.hpp"
#include "sim/faults/injection.hpp"
#include "sim/scenario/limits.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

// How long past every deadline a run waits before it calls a record lost rather than late.
constexpr Duration least_patience = 2min;

/// Begins and heals the faults, each at its time. At one time, healing comes first.
void inject_faults(World& world, std::deque<Injection>& injections) {
  Scheduler& scheduler = Simulation::current().scheduler();
  std::multimap<Instant, Injection*> healing;
  const auto advance_to = [&](Instant time) {
    for (; !healing.empty() && healing.begin()->first <= time; healing.erase(healing.begin())) {
      scheduler.sleep_until(healing.begin()->first);
      healing.begin()->second->heal();
    }
    if (time != never) scheduler.sleep_until(time);
  };
  for (const Fault& fault : world.scenario->faults) {
    advance_to(fault.at);
    Injection& injection = injections.emplace_back(world, fault);
    find_fault_kind(fault.kind).inject(injection);

    if (fault.lasts && injection.heal) healing.emplace(fault.end(), &injection);
  }
  advance_to(never);
}

/// When the last window closes, leaving aside those that never do.
Instant end_of_windows(const Scenario& scenario, Duration time_to_recover) {
  Instant end = props::start_up;
  for (const Fault& fault : scenario.faults) {
    end = std::max(end, fault.at + fault.lasts.value_or(0s) + time_to_recover);
  }
  return end;
}

/// The longest that a route can spend on one record before it is delivered or given up.
Duration longest_struggle(const Scenario& scenario) {
  Duration longest{};
  for (const Route& route : scenario.config.routes) {
    const Duration attempt = longest_call(scenario, route) + kafka::timeouts(scenario.config.kafka).request;
    Duration struggle = attempt;
    if (const auto backoffs = core::time_to_give_up(route.retry);
        backoffs && route.on_give_up != GiveUp::block) {
      const std::int64_t attempts = std::min(route.retry.max_attempts.value_or(1), limits::time / attempt);
      // Failing records take turns, and in transactions one at a time.
      const std::size_t at_once = route.guarantee == Guarantee::exactly_once
                                      ? 1
                                      : concurrency_of(route).value_or(core::Dispatcher::most_trials);
      const std::size_t turns = 1 + (count_records(scenario) / at_once);
      struggle += std::min(limits::time / attempt, static_cast<std::int64_t>(turns - 1) * attempts) * attempt;
      struggle +=
          std::min(*backoffs + (attempts * attempt), route.retry.give_up_after.value_or(limits::time));
    }
    longest = std::max(longest, struggle);
  }
  return std::min(longest, limits::time);
}

void await_the_end(World& world) {
  Simulation& simulation = Simulation::current();
  const Scenario& scenario = *world.scenario;
  const Duration time_to_recover = recovery(scenario);
  const Duration patience =
      scenario.expect.late + longest_struggle(scenario) + std::max(time_to_recover, least_patience);
  Instant quiet_from = end_of_windows(scenario, time_to_recover);
  for (const Workload& workload : scenario.workloads) {
    quiet_from = std::max(quiet_from, workload.last_due());
  }

  for (;; simulation.sleep_for(1s)) {
    simulation.scheduler().sleep_until(quiet_from);
    if (world.unfinished_workloads == 0 && world.ledger.is_settled() && !world.instances.any_stopping()) {
      return;
    }
    quiet_from = std::max(quiet_from, world.ledger.last_activity());
    if (simulation.now() > quiet_from + patience) break;
  }
  if (world.unfinished_workloads > 0) throw HarnessError{"a workload's records were never all acknowledged"};
  world.instances.report_stuck();
}

}  // namespace

std::vector<std::string> play(const Scenario& scenario, Simulation& simulation, props::History& history) {
  std::optional<World> world;
  std::deque<Injection> injections;
  simulation.run([&] {
    world.emplace(scenario, history);
    inject_faults(*world, injections);
    await_the_end(*world);
    world->ledger.report_buffer_peaks();
  });
  std::vector<std::string> ineffective;
  for (const Injection& injection : injections) {
    if (injection.took_effect) continue;
    ineffective.push_back(
        fmt::format("{} at {}", injection.fault.kind, config::format_duration(injection.fault.at)));
  }
  return ineffective;
}

}  // namespace tarry::sim
