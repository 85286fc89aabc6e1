#include "sim/explore/bounds.hpp"

#include <algorithm>

#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "sim/runtime/network.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t bytes_beside_a_value = 700;  // Key, headers and the engine's bookkeeping, at most.
constexpr std::int64_t requests_in_flight = 5;

Duration setting(const kafka::Conf& conf, const char* name) {
  return std::chrono::ceil<Duration>(
      std::chrono::duration<double, std::milli>{std::stod(kafka::property(*conf, name).value_or("0"))});
}

/// Every figure is the worst case: all records on one partition of one instance, and one broker.
Duration lateness_bound(const Scenario& scenario, const Route& route) {
  const auto half =
      static_cast<std::int64_t>(scenario.config.max_buffered / scenario.config.routes.size() / 2);
  const Duration round_trip = 2 * Network::with_most_jitter(scenario.latency);
  const Duration linger = setting(kafka::producer_conf(route, scenario.config.kafka), "linger.ms");
  // The Produce requests for all the target's partitions take turns, and a record can just miss its turn.
  const std::int64_t turns =
      2 * ((final_partitions(scenario, route.to) + requests_in_flight - 1) / requests_in_flight);
  const Duration pass = 5ms + linger + ((2 + turns) * round_trip);

  std::int64_t bytes = 0;
  std::int64_t records = 0;
  Duration disorder{};
  for (const Workload& workload : scenario.workloads) {
    bytes += workload.records * (workload.size + bytes_beside_a_value);
    records += workload.records;
    disorder = std::max(disorder, 2 * workload.skew);
  }
  const std::int64_t share = half / final_partitions(scenario, route.from);
  if (bytes < share) return pass;

  // A record may now have to wait in Kafka, behind others that are due later than it is.
  for (const Fault& fault : scenario.faults) disorder += std::chrono::abs(fault.by);
  const std::int64_t refills = std::min(records, 1 + (2 * bytes / share));
  const auto consumer = kafka::consumer_conf(route, scenario.config.kafka, static_cast<std::size_t>(half));
  return pass + disorder + (refills * (setting(consumer, "fetch.wait.max.ms") + pass));
}

}  // namespace

Expectations bounds_for(const Scenario& scenario) {
  Expectations expect{.late = 0s};
  for (const Route& route : scenario.config.routes) {
    expect.late = std::max(expect.late, lateness_bound(scenario, route));
  }
  expect.late = std::chrono::ceil<std::chrono::milliseconds>(expect.late);
  return expect;
}

}  // namespace tarry::sim
