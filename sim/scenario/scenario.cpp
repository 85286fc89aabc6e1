#include "sim/scenario/scenario.hpp"

#include <algorithm>
#include <cmath>

#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/scenario/traffic_capture.hpp"

namespace tarry::sim {

Instant Workload::time_of(std::int64_t index) const {
  if (dump && !rate) return start + dump->entries.at(static_cast<std::size_t>(index)).after;
  return rate ? start + Duration{std::llround(static_cast<double>(index) * 1e6 / *rate)} : start;
}

Instant Workload::last_due() const {
  // A due time may be rounded up to a second.
  return time_of(records - 1) +
         (delay ? std::max(delay->most + skew + std::chrono::seconds{1}, Duration::zero())
                : Duration::zero());
}

std::size_t count_records(const Scenario& scenario) {
  std::size_t total = 0;
  for (const Workload& workload : scenario.workloads) total += static_cast<std::size_t>(workload.records);
  return total;
}

std::int32_t final_partitions(const Scenario& scenario, const std::string& topic) {
  std::int32_t most = std::ranges::find(scenario.topics, topic, &Topic::name)->partitions;
  for (const Fault& fault : scenario.faults) {
    if (fault.topic == topic) most = std::max(most, fault.partitions);
  }
  return most;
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
  properties.insert(scenario.config.kafka.begin(), scenario.config.kafka.end());
  return properties;
}

Schedule schedule_of(const std::string& topic, const Scenario& scenario) {
  const auto reader = std::ranges::find(scenario.config.routes, topic, &Route::from);
  return reader == scenario.config.routes.end() ? Schedule::none : reader->schedule;
}

bool follows_keys(const Route& route) {
  return route.ordering == Ordering::key || route.schedule != Schedule::none;
}

bool moves_ordered_keys(const Fault& fault, const Scenario& scenario) {
  return fault.kind == "expand" && std::ranges::any_of(scenario.config.routes, [&](const Route& route) {
           return route.from == fault.topic && follows_keys(route);
         });
}

Duration recovery(const Scenario& scenario) {
  if (scenario.expect.recovery) return *scenario.expect.recovery;
  const ClientTimeouts timeouts = client_timeouts(scenario.config.kafka);
  Duration slowest{};
  for (const Route& route : scenario.config.routes) {
    const bool settles = std::ranges::any_of(scenario.faults, [&](const Fault& fault) {
      return route.schedule == Schedule::none && fault.topic == route.from &&
             moves_ordered_keys(fault, scenario);
    });
    slowest = std::max(slowest, route.retry.max_backoff + (2 * longest_call(scenario, route)) +
                                    (settles ? route.settle : Duration::zero()) +
                                    (route.guarantee == Guarantee::exactly_once || !route.store.empty()
                                         ? timeouts.transaction
                                         : Duration::zero()));
  }
  // One session to notice a death, then two rounds of a cooperative rebalance, which in the mock take a
  // session each and begin with a heartbeat.
  const Duration regrouping = 3 * timeouts.session + 2 * timeouts.heartbeat;
  return regrouping + std::max(timeouts.metadata_refresh, Duration::zero()) + timeouts.request + slowest;
}

}  // namespace tarry::sim
