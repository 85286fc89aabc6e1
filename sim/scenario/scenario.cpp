#include "sim/scenario/scenario.hpp"

#include <algorithm>
#include <cmath>

#include "engine/kafka/properties.hpp"

namespace tarry::sim {

Instant Workload::time_of(std::int64_t index) const {
  return rate ? start + Duration{std::llround(static_cast<double>(index) * 1e6 / *rate)} : start;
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

Duration recovery(const Scenario& scenario) {
  if (scenario.expect.recovery) return *scenario.expect.recovery;
  const kafka::Timeouts timeouts = kafka::timeouts(scenario.config.kafka);
  Duration backoff{};
  for (const Route& route : scenario.config.routes) backoff = std::max(backoff, route.retry.max_backoff);
  // One session to notice a death, then two rounds of a cooperative rebalance, which in the mock take a
  // session each and begin with a heartbeat.
  const Duration regrouping = 3 * timeouts.session + 2 * timeouts.heartbeat;
  return regrouping + std::max(timeouts.metadata_refresh, Duration::zero()) + timeouts.request + backoff;
}

}  // namespace tarry::sim
