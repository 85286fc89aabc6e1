#include "sim/explore/traits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/excuses/allowances.hpp"
#include "sim/explore/bounds.hpp"
#include "sim/run/coverage.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

std::set<std::string_view> settings_of(const Route& route, const Scenario& scenario) {
  std::set<std::string_view> names;
  const auto add_if = [&](bool condition, std::string_view name) {
    if (condition) names.insert(name);
  };
  const bool lets_go = route.on_give_up == GiveUp::drop || !route.dead_letter.empty();
  add_if(route.ordering == Ordering::key, "key order");
  add_if(route.ordering == Ordering::partition, "partition order");
  add_if(route.delay > Duration::zero(), "delay");
  add_if(route.rate.has_value(), "rate");
  add_if(route.retry.max_attempts.has_value(), lets_go ? "max_attempts" : "max_attempts, blocking");
  add_if(route.retry.give_up_after.has_value(), lets_go ? "give_up_after" : "give_up_after, blocking");
  add_if(!route.dead_letter.empty(), "dead_letter");
  add_if(route.on_give_up == GiveUp::drop, "drop");
  add_if(route.schedule == Schedule::etf1, "etf1");
  add_if(partition_buffer_can_fill(scenario, route), "small buffer");
  add_if(scenario.instances > 1, "several instances");
  add_if(scenario.latency >= 5ms, "far brokers");
  add_if(scenario.config.routes.size() > 1, "several routes");
  for (const char* property : {"group.instance.id", "group.protocol", "partition.assignment.strategy"})
    add_if(scenario.config.kafka.contains(property), property);
  for (const Workload& workload : scenario.workloads) {
    if (workload.topic != route.from) continue;
    add_if(workload.cancel > 0, "cancels");
    add_if(workload.replace > 0, "replacements");
    add_if(!workload.cancel_partitioner.empty(), "cancels elsewhere");
    add_if(workload.aborts > 0, "aborts");
    add_if(workload.odd > 0 || workload.garbled > 0, "odd records");
    add_if(workload.skew > Duration::zero(), "skew");
    add_if(workload.records >= 20 && workload.rate.value_or(100) >= 100, "burst");
    add_if(workload.delay && workload.delay->max > 5min, "far schedules");
  }
  return names;
}

/// About how many of the route's records fall due during the fault.
double records_met(const Fault& fault, const Route& route, const Scenario& scenario) {
  const Instant end = fault.lasts ? end_of(fault, scenario) : never;
  double records = 0;
  for (const Workload& workload : scenario.workloads) {
    if (workload.topic != route.from) continue;
    const DelayRange delays = workload.delay.value_or(DelayRange{route.delay, route.delay});
    const Instant first = workload.start + delays.min;
    const Instant last = workload.send_time(workload.records - 1) + delays.max + 10ms;
    const std::chrono::duration<double> overlap = std::min(last, end) - std::max(first, fault.at);
    records += static_cast<double>(workload.records) * std::max(overlap / (last - first), 0.0) /
               static_cast<double>(fault.key ? workload.keys : 1);
  }
  return records;
}

/// Empty if the fault is likely to miss the route.
std::string form_of(const Fault& fault, const Route& route, const Scenario& scenario) {
  if (fault.kind == "command")
    return fault.run.starts_with("skip") ? "skip" : fault.run.substr(0, fault.run.find(" --"));
  if (fault.kind == "expand") return fault.topic == route.from ? "expand the source" : "expand";
  if (fault.kind != "sink-fail") {
    const bool outlasts_session =
        fault.lasts && *fault.lasts > client_timeouts(scenario.config.kafka).session;
    return outlasts_session ? "long " + fault.kind : fault.kind;
  }
  const double records = records_met(fault, route, scenario);
  if (records < 1 || (!fault.route.empty() && fault.route != route.name)) return {};
  if (!fault.topic.empty() && fault.topic != route.to)
    return fault.topic == route.dead_letter ? "sink-fail of dead letters" : "sink-fail of another topic";
  return fmt::format("sink-fail {}{}{}{}{}", static_cast<int>(fault.mode), fault.key ? " of a key" : "",
                     fault.over ? " over a size" : "", records >= 10 ? " for many" : "",
                     fault.lasts ? "" : " for ever");
}

Instant end_of_effect(std::vector<Fault>::const_iterator fault, const Scenario& scenario) {
  Instant end = end_of(*fault, scenario);
  if (fault->run.starts_with("pause")) {
    const auto resume = std::find_if(fault, scenario.faults.end(),
                                     [](const Fault& later) { return later.run.starts_with("resume"); });
    if (resume != scenario.faults.end()) end = resume->at;
  }
  return end + 2s;
}

/// The time in which the workload's records, waiting out the route's delay, are likely to fill a partition
/// buffer. The partition is then paused, so each fault meets other code.
std::optional<RouteTraits::TimedFault> full_buffer(const Workload& workload, const Route& route,
                                                   const Scenario& scenario) {
  if (workload.topic != route.from || route.delay == Duration::zero()) return std::nullopt;
  const std::int64_t partitions =
      std::min<std::int64_t>(workload.keys, final_partitions(scenario, route.from));
  const std::int64_t room =
      partitions *
      static_cast<std::int64_t>(partition_budget(scenario, route) /
                                (static_cast<std::size_t>(workload.size) + props::record_overhead));
  if (room >= workload.records || workload.send_time(room) >= workload.start + route.delay)
    return std::nullopt;
  return {{"full buffer", workload.send_time(room),
           workload.send_time(workload.records - 1 - room) + route.delay}};
}

/// A route that batches its sends runs much other code for each ordering.
std::string kind_for_search(const Route& route) {
  const bool batches = targets_kafka(route) && route.guarantee == Guarantee::at_least_once;
  return batches ? fmt::format("{} {}", kind_of_route(route), static_cast<int>(route.ordering))
                 : kind_of_route(route);
}

}  // namespace

std::vector<RouteTraits> traits_of(const Scenario& scenario) {
  std::vector<RouteTraits> routes;
  for (const Route& route : scenario.config.routes) {
    if (std::ranges::count(scenario.workloads, route.from, &Workload::topic) == 0) continue;
    RouteTraits traits{kind_for_search(route), settings_of(route, scenario), {}};
    for (auto fault = scenario.faults.begin(); fault != scenario.faults.end(); ++fault) {
      if (std::string form = form_of(*fault, route, scenario); !form.empty())
        traits.faults.push_back({std::move(form), fault->at, end_of_effect(fault, scenario)});
    }
    for (const Workload& workload : scenario.workloads) {
      if (const auto full = full_buffer(workload, route, scenario)) traits.faults.push_back(*full);
    }
    std::ranges::stable_sort(traits.faults, {}, &RouteTraits::TimedFault::begin);
    routes.push_back(std::move(traits));
  }
  return routes;
}

}  // namespace tarry::sim
