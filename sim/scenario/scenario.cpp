#include "sim/scenario/scenario.hpp"

#include <algorithm>
#include <cmath>

#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {

Instant Workload::send_time(std::int64_t index) const {
  if (capture && !rate) return start + capture->entries.at(static_cast<std::size_t>(index)).since_start;
  return rate ? start + Duration{std::llround(static_cast<double>(index) * 1e6 / *rate)} : start;
}

Instant Workload::last_due() const {
  // Some header formats round a due time up to a whole second.
  return send_time(records - 1) +
         (delay ? std::max(delay->max + skew + cancel_late + std::chrono::seconds{1}, Duration::zero())
                : Duration::zero());
}

std::size_t count_records(const Scenario& scenario) {
  std::size_t total = 0;
  for (const Workload& workload : scenario.workloads) total += static_cast<std::size_t>(workload.records);
  return total;
}

std::int32_t final_partitions(const Scenario& scenario, const std::string& topic) {
  std::int32_t partitions = std::ranges::find(scenario.topics, topic, &Topic::name)->partitions;
  for (const Fault& fault : scenario.faults) {
    if (fault.topic == topic) partitions = std::max(partitions, fault.partitions);
  }
  return partitions;
}

std::vector<const Fault*> recreations_of(const std::string& topic, const Scenario& scenario) {
  std::vector<const Fault*> faults;
  for (const Fault& fault : scenario.faults) {
    if (fault.kind == "recreate" && fault.topic == topic) faults.push_back(&fault);
  }
  return faults;
}

Properties settings_of(const Topic& topic) {
  Properties settings{
      {"retention.ms",
       std::to_string(topic.retention ? *topic.retention / std::chrono::milliseconds{1} : -1)},
      {"max.message.bytes",
       std::to_string(std::min<std::size_t>(topic.max_message.value_or(SIZE_MAX), INT32_MAX))},
      {"message.timestamp.type", topic.timestamps == TimestampType::append ? "LogAppendTime" : "CreateTime"},
  };
  if (topic.compact) settings["cleanup.policy"] = topic.retention ? "compact,delete" : "compact";
  // With short segments, records go about as soon as Kafka is allowed to remove them.
  if (topic.compact || topic.retention) settings["segment.ms"] = "1000";
  return settings;
}

int nodes_to_restart(const Fault& fault, const Scenario& scenario) {
  if (fault.of == NodeKind::brokers) return scenario.brokers;
  const auto self = std::ranges::find(scenario.faults, fault);
  return scenario.instances +
         static_cast<int>(std::ranges::count(scenario.faults.begin(), self, "join", &Fault::kind));
}

Instant end_of(const Fault& fault, const Scenario& scenario) {
  const int steps = fault.kind == "rolling-restart" ? (2 * nodes_to_restart(fault, scenario)) - 1 : 1;
  return fault.at + (steps * fault.lasts.value_or(Duration::zero()));
}

Properties properties_of_instance(Properties properties, int instance) {
  if (const auto id = properties.find("group.instance.id"); id != properties.end() && !id->second.empty())
    id->second += '-' + std::to_string(instance);
  return properties;
}

Duration handler_time(const Scenario& scenario, const Route& route) {
  const auto found = std::ranges::find(scenario.handlers, target_handler(route), &FakeHandler::name);
  return found == scenario.handlers.end() ? Duration::zero() : found->takes;
}

Duration longest_call(const Scenario& scenario, const Route& route) {
  return targets_url(route) ? route.timeout : handler_time(scenario, route);
}

Properties properties_of(const Workload& workload, const Scenario& scenario) {
  Properties properties = workload.kafka;
  for (const auto& [name, value] : scenario.config.kafka) {
    if (scenario.subject == engine_subject || engine_accepts_property(name, value))
      properties.emplace(name, value);
  }
  return properties;
}

Properties with_bootstrap_servers(Properties properties, const std::string& bootstrap_servers) {
  properties["bootstrap.servers"] = bootstrap_servers;
  return properties;
}

Schedule schedule_of(const std::string& topic, const Scenario& scenario) {
  const auto route = std::ranges::find(scenario.config.routes, topic, &Route::from);
  return route == scenario.config.routes.end() ? Schedule::none : route->schedule;
}

bool tracks_moved_keys(const Route& route) {
  return route.ordering == Ordering::key || route.schedule != Schedule::none;
}

bool searches_all_partitions(const Route& route) {
  return route.partitioner == KeyHash::automatic &&
         (route.schedule == Schedule::tarry || route.schedule == Schedule::etf1);
}

bool moves_tracked_keys(const Fault& fault, const Scenario& scenario) {
  return fault.kind == "expand" && std::ranges::any_of(scenario.config.routes, [&](const Route& route) {
           return route.from == fault.topic && tracks_moved_keys(route);
         });
}

bool activates_expansion_gate(const Scenario& scenario, const Route& route) {
  return route.schedule == Schedule::none && std::ranges::any_of(scenario.faults, [&](const Fault& fault) {
           return fault.topic == route.from && moves_tracked_keys(fault, scenario);
         });
}

std::size_t buffer_memory(const Scenario& scenario) {
  return scenario.config.max_buffered / scenario.config.routes.size() / 2;
}

std::size_t partition_budget(const Scenario& scenario, const Route& route) {
  // A schedule route already pauses a partition at a quarter of its share.
  return buffer_memory(scenario) / static_cast<std::size_t>(final_partitions(scenario, route.from)) /
         (route.store.empty() ? 1 : 4);
}

Duration wait_after_faults(const Scenario& scenario) {
  if (scenario.expect.recovery) return *scenario.expect.recovery;
  const ClientTimeouts timeouts = client_timeouts(scenario.config.kafka);
  Duration slowest_route{};
  for (const Route& route : scenario.config.routes) {
    Duration time = route.retry.max_backoff + (2 * longest_call(scenario, route));
    if (activates_expansion_gate(scenario, route)) time += route.settle;
    if (route.guarantee == Guarantee::exactly_once || !route.store.empty()) time += timeouts.transaction;
    slowest_route = std::max(slowest_route, time);
  }
  // The group needs a session to notice a dead instance, and another if that died while it was joining. The
  // two rounds of a cooperative rebalance each begin with a heartbeat.
  const Duration rebalance = 2 * (timeouts.session + timeouts.heartbeat);
  return rebalance + std::max(timeouts.metadata_refresh, Duration::zero()) + timeouts.request + slowest_route;
}

}  // namespace tarry::sim
