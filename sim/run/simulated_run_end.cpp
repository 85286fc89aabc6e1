#include "sim/run/simulated_run_end.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/harness_error.hpp"
#include "sim/run/run_activity.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/limits.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// A run waits at least this long past every deadline before it calls a record lost rather than late.
constexpr Duration min_idle_wait = 2min;

/// Long enough for the groups to form.
constexpr Duration min_length = 10s;

/// When the faults and the wait after them are over.
Instant end_of_faults(const Scenario& scenario, Duration wait_after) {
  Instant end = min_length;
  for (const Fault& fault : scenario.faults) {
    end = std::max(end, end_of(fault, scenario) + wait_after);
  }
  return end;
}

/// The longest time that any route can spend on one record before it delivers the record or gives up on it.
/// A paused route spends none.
Duration longest_time_per_record(const Scenario& scenario, const RunActivity& activity, Instant idle_since) {
  Duration longest{};
  for (const Route& route : scenario.config.routes) {
    if (activity.is_paused(route)) continue;
    const Duration attempt = longest_call(scenario, route) + client_timeouts(scenario.config.kafka).request;
    Duration total = attempt + send_interval(route).value_or(0s);
    if (const auto backoffs = total_backoff(route); backoffs && route.on_give_up != GiveUp::block) {
      const std::int64_t attempts = std::min(route.retry.max_attempts.value_or(1), limits::time / attempt);
      // A route retries only so many records at once, so a record may first wait for all the others to fail.
      // That can take days, so it counts only for a route whose attempts are still failing.
      const auto earlier_rounds = static_cast<std::int64_t>(
          activity.last_failure_of(route) >= idle_since ? count_records(scenario) / concurrent_retries(route)
                                                        : 0);
      // While nothing is delivered, a route that waits out outages counts only one failure of each record.
      const std::int64_t attempts_in_round = route.retry.outage == Outage::wait ? 1 : attempts;
      total += std::min(limits::time / attempt, earlier_rounds * attempts_in_round) * attempt;
      total += std::min(*backoffs + (attempts * attempt), route.retry.give_up_after.value_or(limits::time));
    }
    longest = std::max(longest, total);
  }
  return std::min(longest, limits::time);
}

/// A fault that never heals, but lets some attempts through, only makes a record need more of them.
Duration time_to_get_past_chance_failures(const Scenario& scenario) {
  constexpr double negligible_chance = 1e-9;
  double chance_to_pass = 1;
  Duration hang{};
  for (const Fault& fault : scenario.faults) {
    if (fault.lasts || fault.probability >= 1) continue;
    chance_to_pass *= 1 - fault.probability;
    if (fault.mode == SinkFailure::timeout)
      hang = std::max(handler_timeout, client_timeouts(scenario.config.kafka).request);
  }
  if (chance_to_pass == 1) return {};
  Duration attempt{};
  for (const Route& route : scenario.config.routes)
    attempt = std::max(attempt, longest_call(scenario, route) + hang + route.retry.max_backoff);
  const double attempts = std::log(negligible_chance) / std::log1p(-chance_to_pass);
  return std::chrono::ceil<Duration>(std::min<std::chrono::duration<double>>(attempts * attempt, 24h));
}

/// How long a subject other than the engine may take to notice new partitions. Sarama's default is the
/// longest.
Duration time_to_notice_growth(const Scenario& scenario) {
  const bool grows = std::ranges::count(scenario.faults, "expand", &Fault::kind) > 0;
  return grows && scenario.subject != engine_subject ? 10min : 0min;
}

}  // namespace

void await_end_of_run(SimulatedTestbed& testbed) {
  Simulation& simulation = Simulation::current();
  const Scenario& scenario = testbed.scenario();
  const Duration wait_after = wait_after_faults(scenario);
  const Duration idle_timeout = scenario.expect.late + time_to_notice_growth(scenario) +
                                time_to_get_past_chance_failures(scenario) +
                                std::max({wait_after, min_idle_wait, scenario.expect.commit_lag});
  Instant idle_since = end_of_faults(scenario, wait_after);
  for (const Workload& workload : scenario.workloads) idle_since = std::max(idle_since, workload.last_due());

  for (RunActivity activity{scenario};; simulation.sleep_for(1s)) {
    simulation.scheduler().sleep_until(idle_since);
    if (testbed.workloads_are_done() && testbed.commands_are_done() && testbed.recorder().is_settled() &&
        !testbed.nodes().any_stopping())
      return;
    activity.read_new_events(testbed.history());
    idle_since = std::max({idle_since, activity.last(), testbed.recorder().last_progress()});
    if (simulation.now() >
        idle_since + idle_timeout + longest_time_per_record(scenario, activity, idle_since))
      break;
  }
  if (!testbed.workloads_are_done()) throw HarnessError{"a workload's records were never all acknowledged"};
  testbed.nodes().report_stuck();
}

}  // namespace tarry::sim
