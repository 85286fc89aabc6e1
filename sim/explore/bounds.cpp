#include "sim/explore/bounds.hpp"

#include <algorithm>

#include "sim/runtime/network.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t bytes_beside_a_value = 700;  // Key, headers and the engine's bookkeeping, at most.
constexpr std::int64_t requests_in_flight = 5;

std::int64_t half_of_buffer(const Scenario& scenario) {
  return static_cast<std::int64_t>(scenario.config.max_buffered / scenario.config.routes.size() / 2);
}

std::int64_t share_of(const Scenario& scenario, const Route& route) {
  // A schedule route pauses its intake at a quarter.
  return half_of_buffer(scenario) / final_partitions(scenario, route.from) / (route.store.empty() ? 1 : 4);
}

std::int64_t total_bytes(const Scenario& scenario) {
  std::int64_t bytes = 0;
  for (const Workload& workload : scenario.workloads)
    bytes += workload.records * (workload.size + bytes_beside_a_value);
  return bytes;
}

Duration round_trip(const Scenario& scenario) { return 2 * Network::with_most_jitter(scenario.latency); }

/// A round of Produce requests to a topic.
Duration writing(const Scenario& scenario, const Route& route, const std::string& topic) {
  const Duration linger = producer_linger(route, scenario.config.kafka);
  // The Produce requests for all the target's partitions take turns, and a record can just miss its turn.
  const std::int64_t turns =
      2 * ((final_partitions(scenario, topic) + requests_in_flight - 1) / requests_in_flight);
  return linger + (turns * round_trip(scenario));
}

/// With a round that opens the partitions, and the requests to the coordinators, which may have to connect.
Duration transaction(const Scenario& scenario, const Route& route, const std::string& topic) {
  const Duration storing = route.store.empty() ? 0s : 2 * writing(scenario, route, route.store);
  return 10ms + (2 * writing(scenario, route, topic)) + storing + (8 * round_trip(scenario));
}

/// One attempt at a target that is not Kafka. A request may have to open a connection or a channel.
Duration call_of(const Scenario& scenario, const Route& route) {
  return targets_url(route) ? 1ms + (2 * round_trip(scenario)) : handler_time(scenario, route);
}

/// One Fetch, and what it takes to write its records.
Duration pass_of(const Scenario& scenario, const Route& route) {
  Duration pass = 5ms + (2 * round_trip(scenario));
  const bool source_has_transactions =
      std::ranges::count(scenario.workloads, ProducerKind::transactional, &Workload::producer) > 0 ||
      std::ranges::any_of(scenario.config.routes, [&](const Route& other) {
        return other.to == route.from && other.guarantee == Guarantee::exactly_once;
      });
  if (source_has_transactions) pass += 200ms + transaction(scenario, route, route.from);  // Workloads linger.
  // The sounding under way and its own, each of two requests, and a Fetch that may follow an idle one.
  if (route.schedule != Schedule::none) pass += 6 * round_trip(scenario);
  if (!targets_kafka(route)) return pass;
  // The transaction before its own, and another instance's that readers must wait for.
  if (route.guarantee == Guarantee::exactly_once) return pass + (3 * transaction(scenario, route, route.to));
  return pass + (2 * writing(scenario, route, route.to));  // The first round may only open the partitions.
}

/// What a fault on one key may cost the others.
Duration spill_of(const Fault& fault, const Scenario& scenario, const Route& route) {
  const auto records = static_cast<std::int64_t>(count_records(scenario));
  if (!targets_kafka(route)) {
    const Duration hangs_for = targets_url(route) ? route.timeout : handler_timeout;
    // Its attempts take turns with theirs for the workers.
    return records * (call_of(scenario, route) + (fault.mode == SinkFailure::timeout ? hangs_for : 0s));
  }
  // The producer is replaced, and those that shared a batch with it go one by one.
  return 100ms + ((12 + records) * pass_of(scenario, route));
}

/// Every figure is the worst case: all records on one partition of one instance, and one broker.
Duration lateness_bound(const Scenario& scenario, const Route& route) {
  const auto records = static_cast<std::int64_t>(count_records(scenario));
  const bool fills = share_can_fill(scenario, route);
  const Duration pass = pass_of(scenario, route);
  Duration bound = pass + (records * call_of(scenario, route));
  Duration spill{};
  bool fenced = false;
  for (const Fault& fault : scenario.faults) {
    fenced =
        fenced || (route.store.empty() && fault.topic == route.from && moves_tracked_keys(fault, scenario));
    // Under exactly-once, each record that a fault has struck then has a transaction to itself.
    const bool fails_sends =
        fault.lasts && fault.kind != "crash" && fault.kind != "leave" && fault.kind != "clock-jump";
    const bool tries_alone = route.guarantee == Guarantee::exactly_once &&
                             (fails_sends || fault.kind == "sink-fail") &&
                             (route.on_give_up != GiveUp::block || fault.mode == SinkFailure::reject);
    if (fault.key || tries_alone) spill = std::max(spill, spill_of(fault, scenario, route));
    // A record may have to wait in Kafka, behind others that are stuck or are due later than it is.
    if (fills && fault.key) bound += fault.lasts.value_or(0s) + recovery(scenario);
    if (fills) bound += std::chrono::abs(fault.by);
  }
  bound += spill;
  // A commit, and a survey that sees it.
  const Duration hop = 150ms + (4 * round_trip(scenario)) + pass;
  if (fenced && (fills || call_of(scenario, route) > 0s)) bound += records * hop;
  if (!fills) return bound;

  const auto skewed = std::ranges::max(scenario.workloads, {}, &Workload::skew);
  const std::int64_t refills = std::min(
      records, 1 + (2 * total_bytes(scenario) / std::max<std::int64_t>(share_of(scenario, route), 1)));
  const Duration fetch_wait =
      consumer_fetch_wait(route, scenario.config.kafka, static_cast<std::size_t>(half_of_buffer(scenario)));
  // The intake waits for a commit, and a record is loaded by a client that may have to connect first.
  const Duration storing =
      route.store.empty() ? 0s
                          : (2 * transaction(scenario, route, route.store)) + (12 * round_trip(scenario));
  return bound + (2 * skewed.skew) + (refills * (fetch_wait + pass + storing));
}

}  // namespace

bool share_can_fill(const Scenario& scenario, const Route& route) {
  return total_bytes(scenario) >= share_of(scenario, route);
}

Expectations bounds_for(const Scenario& scenario) {
  Expectations expect{.late = 0s};
  for (const Route& route : scenario.config.routes) {
    expect.late = std::max(expect.late, lateness_bound(scenario, route));
    if (route.on_give_up == GiveUp::dead_letter) expect.dead_lettered.reset();
  }
  expect.late = std::chrono::ceil<std::chrono::milliseconds>(expect.late);
  return expect;
}

}  // namespace tarry::sim
