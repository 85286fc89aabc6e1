#include "sim/explore/bounds.hpp"

#include <algorithm>

#include "sim/runtime/network.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

/// An upper bound on the memory that a record needs for its key, its headers and the engine's bookkeeping.
constexpr std::int64_t record_overhead_bytes = 700;
constexpr std::int64_t requests_in_flight = 5;

/// Half of a route's memory is for its partition buffers, and the other half for librdkafka's prefetch.
std::int64_t half_of_route_memory(const Scenario& scenario) {
  return static_cast<std::int64_t>(scenario.config.max_buffered / scenario.config.routes.size() / 2);
}

std::int64_t partition_budget(const Scenario& scenario, const Route& route) {
  // A schedule route already pauses a partition at a quarter of its budget.
  return half_of_route_memory(scenario) / final_partitions(scenario, route.from) /
         (route.store.empty() ? 1 : 4);
}

std::int64_t total_bytes(const Scenario& scenario) {
  std::int64_t bytes = 0;
  for (const Workload& workload : scenario.workloads)
    bytes += workload.records * (workload.size + record_overhead_bytes);
  return bytes;
}

Duration round_trip(const Scenario& scenario) { return 2 * Network::with_max_jitter(scenario.latency); }

/// The time for one round of Produce requests to all partitions of a topic.
Duration write_time(const Scenario& scenario, const Route& route, const std::string& topic) {
  const Duration linger = producer_linger(route, scenario.config.kafka);
  // The Produce requests for all the target's partitions take turns, and a record can just miss its turn.
  const std::int64_t turns =
      2 * ((final_partitions(scenario, topic) + requests_in_flight - 1) / requests_in_flight);
  return linger + (turns * round_trip(scenario));
}

/// The time for one transaction. It includes an extra round of writes for the first-ack gate, and the
/// requests to the coordinators, which may need new connections.
Duration transaction_time(const Scenario& scenario, const Route& route, const std::string& topic) {
  const Duration store_time = route.store.empty() ? 0s : 2 * write_time(scenario, route, route.store);
  return 10ms + (2 * write_time(scenario, route, topic)) + store_time + (8 * round_trip(scenario));
}

/// The time for one attempt at a target that is not Kafka. A request may have to open a connection or a
/// channel.
Duration call_time(const Scenario& scenario, const Route& route) {
  return targets_url(route) ? 1ms + (2 * round_trip(scenario)) : handler_time(scenario, route);
}

/// The time for one *pass*: a Fetch request, and writing the records that it brings.
Duration pass_time(const Scenario& scenario, const Route& route) {
  Duration pass = 5ms + (2 * round_trip(scenario));
  const bool source_has_transactions =
      std::ranges::count(scenario.workloads, ProducerKind::transactional, &Workload::producer) > 0 ||
      std::ranges::any_of(scenario.config.routes, [&](const Route& other) {
        return other.to == route.from && other.guarantee == Guarantee::exactly_once;
      });
  // A record can be read only once its transaction is committed. The 200 ms cover the workload's `linger.ms`.
  if (source_has_transactions) pass += 200ms + transaction_time(scenario, route, route.from);
  // A schedule route catches up before it fires. It may wait for an end-offset query that is under way, and
  // then for a new one, at two requests each. Its Fetch may then have to wait for an idle Fetch to return.
  if (route.schedule != Schedule::none) pass += 6 * round_trip(scenario);
  if (!targets_kafka(route)) return pass;
  // A record waits for the previous transaction and for its own. Readers may also wait for the transaction of
  // another instance.
  if (route.guarantee == Guarantee::exactly_once)
    return pass + (3 * transaction_time(scenario, route, route.to));
  // Because of the first-ack gate, the first round may carry only one record for each partition.
  return pass + (2 * write_time(scenario, route, route.to));
}

/// By how much a fault that fails some records, such as those of one key, may delay the other records.
Duration delay_to_other_records(const Fault& fault, const Scenario& scenario, const Route& route) {
  const auto records = static_cast<std::int64_t>(count_records(scenario));
  if (!targets_kafka(route)) {
    const Duration hangs_for = targets_url(route) ? route.timeout : handler_timeout;
    // The failing records' attempts compete with the other records for the route's concurrency.
    return records * (call_time(scenario, route) + (fault.mode == SinkFailure::timeout ? hangs_for : 0s));
  }
  // The producer is replaced, and each record of a failed batch then gets an isolated send.
  return 100ms + ((12 + records) * pass_time(scenario, route));
}

/// Whether the fault can make an exactly-once route send each affected record in a transaction of its own.
bool causes_isolated_transactions(const Fault& fault, const Route& route) {
  const bool fails_sends = fault.kind == "sink-fail" || (fault.lasts && fault.kind != "crash" &&
                                                         fault.kind != "leave" && fault.kind != "clock-jump");
  return route.guarantee == Guarantee::exactly_once && fails_sends &&
         (route.on_give_up != GiveUp::block || fault.mode == SinkFailure::reject);
}

/// Every term assumes the worst case: all records are in one partition of one instance, on one broker.
Duration lateness_bound(const Scenario& scenario, const Route& route) {
  const auto records = static_cast<std::int64_t>(count_records(scenario));
  const bool can_fill = partition_buffer_can_fill(scenario, route);
  const Duration pass = pass_time(scenario, route);
  Duration bound = pass + (records * call_time(scenario, route));
  Duration delay_by_failures{};
  for (const Fault& fault : scenario.faults) {
    if (fault.key || causes_isolated_transactions(fault, route))
      delay_by_failures = std::max(delay_by_failures, delay_to_other_records(fault, scenario, route));
    // A record may have to wait in Kafka, behind others that are stuck or are due later than it is.
    if (can_fill && fault.key) bound += fault.lasts.value_or(0s) + recovery(scenario);
    if (can_fill) bound += std::chrono::abs(fault.by);
  }
  bound += delay_by_failures;
  // At an expansion gate, each record may have to wait until another partition's owner commits, and until
  // this instance has fetched that commit.
  const Duration gate_wait = 150ms + (4 * round_trip(scenario)) + pass;
  if (activates_expansion_gate(scenario, route) && (can_fill || call_time(scenario, route) > 0s))
    bound += records * gate_wait;
  if (!can_fill) return bound;

  const auto most_skewed = std::ranges::max(scenario.workloads, {}, &Workload::skew);
  const std::int64_t refills = std::min(
      records,
      1 + (2 * total_bytes(scenario) / std::max<std::int64_t>(partition_budget(scenario, route), 1)));
  const Duration fetch_wait = consumer_fetch_wait(route, scenario.config.kafka,
                                                  static_cast<std::size_t>(half_of_route_memory(scenario)));
  // A schedule route resumes a partition only after a commit. It then loads records from the store, with a
  // client that may have to connect first.
  const Duration store_time = route.store.empty() ? 0s
                                                  : (2 * transaction_time(scenario, route, route.store)) +
                                                        (12 * round_trip(scenario));
  return bound + (2 * most_skewed.skew) + (refills * (fetch_wait + pass + store_time));
}

}  // namespace

bool partition_buffer_can_fill(const Scenario& scenario, const Route& route) {
  return total_bytes(scenario) >= partition_budget(scenario, route);
}

Expectations expectations_for(const Scenario& scenario) {
  Expectations expect{.late = 0s};
  for (const Route& route : scenario.config.routes) {
    expect.late = std::max(expect.late, lateness_bound(scenario, route));
    if (route.on_give_up == GiveUp::dead_letter) expect.dead_lettered.reset();
  }
  expect.late = std::chrono::ceil<std::chrono::milliseconds>(expect.late);
  return expect;
}

}  // namespace tarry::sim
