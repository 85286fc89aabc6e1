#include "sim/explore/assumptions.hpp"

#include <algorithm>
#include <map>

#include "sim/explore/bounds.hpp"
#include "sim/scenario/engine_settings.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// How long after a growth at `at` the topic's producers may still write by the old count.
Duration staleness(const Scenario& scenario, Instant at) {
  const ClientTimeouts timeouts = client_timeouts(scenario.config.kafka);
  Duration refresh = timeouts.metadata_refresh;
  for (const Workload& workload : scenario.workloads) {
    refresh = std::max(refresh, client_timeouts(properties_of(workload, scenario)).metadata_refresh);
  }
  Instant until = at + refresh + 2s;
  for (const Fault& fault : scenario.faults) {
    const Instant over =
        fault.at + fault.lasts.value_or(fault.kind == "sink-fail" ? 10min : 0s) + timeouts.request;
    if (fault.at <= until && over > fault.at + timeouts.request) until = std::max(until, over + refresh + 8s);
  }
  return until - at;
}

/// Both growths could otherwise fall between two of an instance's counts, and leave no trace on a key that
/// they bring back to its partition.
void space_growths(Scenario& scenario) {
  const Duration gap = 2 * partition_count_interval(scenario.config.kafka);
  std::map<std::string, Instant> free_from;
  for (Fault& fault : scenario.faults) {
    if (!moves_tracked_keys(fault, scenario)) continue;
    fault.at = std::max(fault.at, free_from[fault.topic]);
    free_from[fault.topic] = fault.at + gap;
  }
  std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
}

/// A route must have run once before its source grows.
void start_in_peace(Scenario& scenario) {
  const Duration shift = (3 * client_timeouts(scenario.config.kafka).session) - scenario.faults.front().at;
  if (shift <= 0s) return;
  for (Fault& fault : scenario.faults) fault.at += shift;
  for (Workload& workload : scenario.workloads) workload.start += shift;
}

/// The producers of a topic that grows agree on the time. Instances are among them if a route feeds it.
void synchronise_producers(Scenario& scenario, const std::string& topic) {
  for (Workload& workload : scenario.workloads) {
    if (workload.topic == topic) workload.skew = {};
  }
  if (std::ranges::count(scenario.config.routes, topic, &Route::to) == 0) return;
  std::erase_if(scenario.faults, [](const Fault& fault) { return fault.kind == "clock-jump"; });
}

void fit_growth(Scenario& scenario, bool own_config) {
  const auto grows = [&](const Fault& fault) { return moves_tracked_keys(fault, scenario); };
  if (std::ranges::none_of(scenario.faults, grows)) return;
  start_in_peace(scenario);
  space_growths(scenario);
  for (Route& route : scenario.config.routes) {
    if (!tracks_moved_keys(route)) continue;
    Duration needed{};
    for (const Fault& fault : scenario.faults) {
      if (grows(fault) && fault.topic == route.from) needed = std::max(needed, staleness(scenario, fault.at));
    }
    if (needed == 0s) continue;
    if (!own_config) route.settle = std::chrono::ceil<std::chrono::seconds>(needed);
    if (route.settle >= needed && route.partitioner != KeyHash::none) {
      synchronise_producers(scenario, route.from);
    } else {
      std::erase_if(scenario.faults,
                    [&](const Fault& fault) { return fault.kind == "expand" && fault.topic == route.from; });
    }
  }
}

/// A rebalance waits for a handler's call only for `max.poll.interval.ms`.
void fit_long_calls(Scenario& scenario) {
  const auto rebalances = [](const Fault& fault) {
    return fault.kind != "sink-fail" && fault.kind != "clock-jump";
  };
  if (std::ranges::none_of(scenario.faults, rebalances)) return;
  const Duration longest = client_timeouts(scenario.config.kafka).rebalance / 2;
  for (FakeHandler& handler : scenario.handlers) handler.takes = std::min(handler.takes, longest);
}

}  // namespace

void meet_assumptions(Scenario& scenario, bool own_config) {
  // A stuck key's records fill a small buffer, and then stop their partition for as long as it is stuck.
  const auto can_fill = [&](const Route& route) { return share_can_fill(scenario, route); };
  for (Fault& fault : scenario.faults) {
    if (fault.key && !fault.lasts && std::ranges::any_of(scenario.config.routes, can_fill))
      fault.lasts = 1min;
  }
  fit_growth(scenario, own_config);
  fit_long_calls(scenario);
}

}  // namespace tarry::sim
