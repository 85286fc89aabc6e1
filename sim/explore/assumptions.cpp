#include "sim/explore/assumptions.hpp"

#include <algorithm>
#include <map>

#include "sim/explore/bounds.hpp"
#include "sim/scenario/engine_settings.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// For how long after an expansion at time `at` there may still be stale producers. A producer notices the
/// expansion at its next metadata refresh, and any fault under way may delay that refresh.
Duration stale_producer_time(const Scenario& scenario, Instant at) {
  const ClientTimeouts timeouts = client_timeouts(scenario.config.kafka);
  Duration refresh = timeouts.metadata_refresh;
  for (const Workload& workload : scenario.workloads) {
    refresh = std::max(refresh, client_timeouts(properties_of(workload, scenario)).metadata_refresh);
  }
  Instant until = at + refresh + 2s;
  for (const Fault& fault : scenario.faults) {
    const Instant disturbed_until =
        (fault.kind == "sink-fail" && !fault.lasts ? fault.at + 10min : end_of(fault, scenario)) +
        timeouts.request;
    if (fault.at <= until && disturbed_until > fault.at + timeouts.request)
      until = std::max(until, disturbed_until + refresh + 8s);
  }
  return until - at;
}

bool is_during_first_start(const Fault& fault) { return fault.at < 5s; }

/// Whether a fault may put off a route's first start until after an expansion of which no record tells. The
/// source would look like one that never grew.
bool may_hide_expansion(const Scenario& scenario) {
  const auto may_delay_start = [](const Fault& fault) {
    return is_during_first_start(fault) && fault.kind != "expand";
  };
  const auto leaves_no_trace = [&](const Fault& fault) {
    // Any fewer of a workload's keys can lie where some partitioner would put them without an expansion.
    constexpr std::int64_t enough_keys = 9;
    const auto has_written = [&](const Workload& workload) {
      return workload.topic == fault.topic && workload.keys >= enough_keys &&
             workload.records >= enough_keys && workload.send_time(enough_keys - 1) + 1s < fault.at;
    };
    return moves_tracked_keys(fault, scenario) && std::ranges::none_of(scenario.workloads, has_written);
  };
  return std::ranges::any_of(scenario.faults, may_delay_start) &&
         std::ranges::any_of(scenario.faults, leaves_no_trace);
}

/// Lets the routes run once before their sources are expanded. The faults and the workloads are delayed
/// together, until no fault begins within the first three sessions.
void delay_first_fault(Scenario& scenario) {
  const Duration shift = (3 * client_timeouts(scenario.config.kafka).session) - scenario.faults.front().at;
  if (shift <= 0s) return;
  for (Fault& fault : scenario.faults) fault.at += shift;
  for (Workload& workload : scenario.workloads) workload.start += shift;
}

/// Key order through an expansion assumes that the clocks of the topic's producers agree. If a route writes
/// to the topic, the instances are among those producers.
void synchronise_producer_clocks(Scenario& scenario, const std::string& topic) {
  for (Workload& workload : scenario.workloads) {
    if (workload.topic == topic) workload.skew = {};
  }
  if (std::ranges::count(scenario.config.routes, topic, &Route::to) == 0) return;
  std::erase_if(scenario.faults, [](const Fault& fault) { return fault.kind == "clock-jump"; });
}

void meet_expansion_assumptions(Scenario& scenario, bool keep_config) {
  const auto moves_keys = [&](const Fault& fault) { return moves_tracked_keys(fault, scenario); };
  if (std::ranges::none_of(scenario.faults, moves_keys)) return;
  // A few keys may not show an expansion to a schedule route that names its partitioner.
  const auto can_miss_cancels = [](const Route& route) {
    return route.schedule != Schedule::none && route.partitioner != KeyHash::automatic;
  };
  if (std::ranges::any_of(scenario.config.routes, can_miss_cancels) || may_hide_expansion(scenario))
    delay_first_fault(scenario);
  for (Route& route : scenario.config.routes) {
    if (!tracks_moved_keys(route)) continue;
    Duration needed_settle{};
    for (const Fault& fault : scenario.faults) {
      if (moves_keys(fault) && fault.topic == route.from)
        needed_settle = std::max(needed_settle, stale_producer_time(scenario, fault.at));
    }
    if (needed_settle == 0s) continue;
    if (!keep_config) route.settle = std::chrono::ceil<std::chrono::seconds>(needed_settle);
    if (route.settle >= needed_settle && route.partitioner != KeyHash::none) {
      synchronise_producer_clocks(scenario, route.from);
    } else {
      std::erase_if(scenario.faults,
                    [&](const Fault& fault) { return fault.kind == "expand" && fault.topic == route.from; });
    }
  }
}

/// A rebalance waits at most `max.poll.interval.ms` for a handler's call. If a fault may cause a rebalance,
/// calls are therefore limited to half of that.
void limit_handler_times(Scenario& scenario) {
  const auto may_cause_rebalance = [](const Fault& fault) {
    return fault.kind != "sink-fail" && fault.kind != "clock-jump";
  };
  if (std::ranges::none_of(scenario.faults, may_cause_rebalance)) return;
  const Duration longest = client_timeouts(scenario.config.kafka).rebalance / 2;
  for (FakeHandler& handler : scenario.handlers) handler.takes = std::min(handler.takes, longest);
}

/// A stuck key's records can fill a small partition buffer. The whole partition then stops until the fault
/// heals, so the fault has to heal.
void heal_faults_on_keys(Scenario& scenario) {
  const auto can_fill = [&](const Route& route) { return partition_buffer_can_fill(scenario, route); };
  for (Fault& fault : scenario.faults) {
    if (fault.key && !fault.lasts && std::ranges::any_of(scenario.config.routes, can_fill))
      fault.lasts = 1min;
  }
}

/// An instance refuses to start while one of its topics is missing. So if one may still be starting, or may
/// start later, a deleted topic is made again at once.
void keep_topics_for_starting_instances(Scenario& scenario) {
  const auto may_cause_late_start = [](const Fault& fault) {
    return is_during_first_start(fault) || fault.kind == "join" || fault.kind == "crash" ||
           fault.kind == "leave" || fault.of == NodeKind::instances;
  };
  if (std::ranges::none_of(scenario.faults, may_cause_late_start)) return;
  for (Fault& fault : scenario.faults) {
    if (fault.kind == "recreate") fault.lasts.reset();
  }
}

/// A topic that is deleted can neither grow nor be deleted.
void drop_faults_on_deleted_topics(Scenario& scenario) {
  std::map<std::string, Instant> exists_from;
  std::erase_if(scenario.faults, [&](const Fault& fault) {
    if (fault.kind != "expand" && fault.kind != "recreate") return false;
    if (fault.at < exists_from[fault.topic]) return true;
    exists_from[fault.topic] = end_of(fault, scenario);
    return false;
  });
}

}  // namespace

void meet_assumptions(Scenario& scenario, bool keep_config) {
  heal_faults_on_keys(scenario);
  meet_expansion_assumptions(scenario, keep_config);
  keep_topics_for_starting_instances(scenario);
  drop_faults_on_deleted_topics(scenario);
  limit_handler_times(scenario);
}

}  // namespace tarry::sim
