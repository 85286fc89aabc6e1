#include "sim/explore/bounds.hpp"

#include <algorithm>
#include <utility>

#include "props/checks/excuses/allowances.hpp"
#include "sim/runtime/network.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr auto record_overhead_bytes = static_cast<std::int64_t>(props::record_overhead);
constexpr std::int64_t requests_in_flight = 5;

std::int64_t total_bytes(const Scenario& scenario) {
  std::int64_t bytes = 0;
  for (const Workload& workload : scenario.workloads)
    bytes += workload.records * (workload.size + record_overhead_bytes);
  return bytes;
}

Duration round_trip(const Scenario& scenario) { return 2 * Network::with_max_jitter(scenario.latency); }

/// The time for one round of Produce requests to all partitions of a topic.
Duration write_time(const Scenario& scenario, const std::string& topic) {
  const Duration linger = producer_linger(scenario.config.kafka);
  // The Produce requests for all the target's partitions take turns, and a record can just miss its turn.
  const std::int64_t turns =
      2 * ((final_partitions(scenario, topic) + requests_in_flight - 1) / requests_in_flight);
  return linger + (turns * round_trip(scenario));
}

/// The time for one transaction. It includes an extra round of writes for the first-ack gate, and the
/// requests to the coordinators, which may need new connections.
Duration transaction_time(const Scenario& scenario, const Route& route, const std::string& topic) {
  const Duration store_time = route.store.empty() ? 0s : 2 * write_time(scenario, route.store);
  // If the last transaction's markers are still being written, librdkafka waits 20 ms and asks again.
  return 30ms + (2 * write_time(scenario, topic)) + store_time + (9 * round_trip(scenario));
}

/// The time for one attempt, where a route cannot pipeline its sends. A request may have to open a connection
/// or a channel.
Duration call_time(const Scenario& scenario, const Route& route) {
  if (targets_kafka(route) && !route.targets.empty() && route.ordering == Ordering::partition &&
      route.guarantee == Guarantee::at_least_once) {
    return write_time(scenario, route.targets.front());
  }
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
  return pass + (2 * write_time(scenario, route.to));
}

/// The time to fetch the next records into a full buffer.
Duration refill_time(const Scenario& scenario, const Route& route) {
  const Duration fetch =
      consumer_fetch_wait(scenario.config.kafka, buffer_memory(scenario)) + pass_time(scenario, route);
  // A schedule route resumes a partition only after a commit. It then loads records from the store, with a
  // client that may have to connect first.
  if (route.store.empty()) return fetch;
  return fetch + (2 * transaction_time(scenario, route, route.store)) + (12 * round_trip(scenario));
}

/// For how long a record keeps the route from the next one: its call, and its share of refilling a small
/// buffer.
Duration service_time(const Scenario& scenario, const Route& route, const Workload& workload) {
  if (!partition_buffer_can_fill(scenario, route)) return call_time(scenario, route);
  const auto per_refill = static_cast<std::int64_t>(partition_budget(scenario, route) / 2) /
                          (workload.size + record_overhead_bytes);
  return call_time(scenario, route) + (refill_time(scenario, route) / std::max<std::int64_t>(per_refill, 1));
}

Duration largest_skew(const Scenario& scenario) {
  return std::ranges::max(scenario.workloads, {}, &Workload::skew).skew;
}

/// For how long faults can keep producers from writing. Their records then all become ready together.
Duration producers_held_up(const Scenario& scenario, const std::string& topic) {
  // It doubles with each outage, so the records can land long after any obstacle has ended.
  constexpr Duration longest_reconnect_backoff = 10s;
  // One producer's records may also land behind another's later ones.
  const bool has_several_producers = std::ranges::count(scenario.workloads, topic, &Workload::topic) > 1;
  Duration total{};
  int outages = 0;
  for (const Fault& fault : scenario.faults) {
    const bool stops_brokers =
        fault.kind == "broker-restart" || (fault.kind == "rolling-restart" && fault.of == NodeKind::brokers);
    if (has_several_producers && (stops_brokers || fault.kind == "slow-network"))
      total += fault.lasts.value_or(0s) + (2 * fault.latency) + 1s;
    if (stops_brokers && ++outages > 1) total += longest_reconnect_backoff;
  }
  return total;
}

/// By how much a record may become ready sooner or later than its time of sending suggests.
/// Any workload's skew counts, because a record is not ready before those that must precede it.
Duration ready_time_spread(const Scenario& scenario, const Workload& workload) {
  const DelayRange delay = workload.delay.value_or(DelayRange{});
  // A producer may linger or commit a transaction first, and a header format may round up to a second.
  return (2 * largest_skew(scenario)) + (delay.max - delay.min) + (workload.delay ? 1s : 200ms) +
         producers_held_up(scenario, workload.topic);
}

/// A redrive makes the dead letters ready together, and any record from before it may be one.
std::int64_t most_redriven(const Scenario& scenario, const Workload& workload) {
  Instant last_redrive{};
  for (const Fault& fault : scenario.faults) {
    if (fault.run.starts_with("redrive")) last_redrive = std::max(last_redrive, fault.at);
  }
  std::int64_t records = 0;
  while (records < workload.records && workload.send_time(records) < last_redrive) ++records;
  return records;
}

/// For how long a schedule that an operator adds keeps others waiting. It goes to the route's `to`, so its
/// key may have to change its topic twice.
Duration added_schedule_time(const Scenario& scenario, const Route& route) {
  if (route.schedule == Schedule::none) return 0s;
  if (route.targets.empty() || route.ordering != Ordering::key) return call_time(scenario, route);
  return (2 * write_time(scenario, route.targets.front())) + pass_time(scenario, route);
}

/// The longest that a record waits behind the scenario's own traffic, if the route serves one at a time.
Duration queueing_time(const Scenario& scenario, const Route& route) {
  const bool fed_by_route = std::ranges::count(scenario.config.routes, route.from, &Route::to) > 0;
  const auto adds_schedule = [](const Fault& fault) { return fault.run.starts_with("schedules add"); };
  Duration wait =
      std::ranges::count_if(scenario.faults, adds_schedule) * added_schedule_time(scenario, route);
  double load = 0;
  for (const Workload& workload : scenario.workloads) {
    if (workload.topic == route.from && workload.rate)
      load += *workload.rate * std::chrono::duration<double>{service_time(scenario, route, workload)}.count();
  }
  for (const Workload& workload : scenario.workloads) {
    if (workload.topic != route.from && !fed_by_route) continue;
    // A route that keeps up never has more of a workload's records waiting than can become ready together.
    std::int64_t burst = workload.records;
    if (workload.rate && load < 1 && !fed_by_route) {
      const double together =
          *workload.rate * std::chrono::duration<double>{ready_time_spread(scenario, workload)}.count();
      burst = std::min(burst, 2 + static_cast<std::int64_t>(together));
    }
    wait += std::min(burst + most_redriven(scenario, workload), workload.records) *
            service_time(scenario, route, workload);
  }
  return wait;
}

/// A record in a full buffer can wait behind others that are due later than it is.
Duration due_time_disorder(const Scenario& scenario, const Route& route) {
  if (!partition_buffer_can_fill(scenario, route)) return {};
  Duration disorder = 2 * largest_skew(scenario);
  if (std::ranges::count(scenario.config.routes, route.from, &Route::to) > 0) {
    for (const Fault& fault : scenario.faults) disorder += std::chrono::abs(fault.by);
  }
  return disorder + refill_time(scenario, route);
}

/// The faults are left out. What they do is observed, and excuses only the records that it holds up.
Duration lateness_bound(const Scenario& scenario, const Route& route) {
  return pass_time(scenario, route) + queueing_time(scenario, route) + due_time_disorder(scenario, route);
}

}  // namespace

bool partition_buffer_can_fill(const Scenario& scenario, const Route& route) {
  return std::cmp_greater_equal(total_bytes(scenario), partition_budget(scenario, route));
}

Expectations expectations_for(const Scenario& scenario) {
  Expectations expect{.late = 0s};
  for (const Route& route : scenario.config.routes) {
    expect.late = std::max(expect.late, lateness_bound(scenario, route));
    if (!route.dead_letter.empty()) expect.dead_lettered.reset();
  }
  expect.late = std::chrono::ceil<std::chrono::milliseconds>(expect.late);
  return expect;
}

}  // namespace tarry::sim
