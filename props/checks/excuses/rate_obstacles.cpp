// On a route with a `rate`, each attempt stands in front of its instance's records for one interval. So does
// each record that waits in a Kafka producer, for a leader or behind a retried batch, although nobody saw it
// sent.

#include <algorithm>
#include <map>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/record_history.hpp"

namespace tarry::props {
namespace {

/// For each send of an instance, its time and the time from which it stands in front of other records.
using Sends = std::multimap<Instant, Instant>;

/// A time in which an instance's records for one target partition wait in its producer.
struct Wait {
  int instance;
  std::int32_t partition;
  Instant begin;
  Instant end;
  const AttemptFailed* first_failure = nullptr;  ///< Of the batch that they wait behind, if any.
};

bool have_same_producer(const AttemptFailed& one, const AttemptFailed& other) {
  return one.producer_id == other.producer_id && one.producer_epoch == other.producer_epoch;
}

/// Each lasts from a batch's first failure until its records are finished, or another producer has them.
std::vector<Wait> waits_for_retried_batches(const ObstacleSearch& search,
                                            std::span<const RecordHistory> records) {
  std::map<RecordId, Instant> finished;
  for (const RecordHistory& record : records) finished.emplace(record.produced->id, record.finished());
  std::vector<Wait> waits;
  std::map<std::pair<int, std::int32_t>, std::size_t> latest;  // By instance and partition.
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    // A batch that is too large fails although none of its records would.
    const auto& batch = attempt->ids.empty() ? attempt->bystanders : attempt->ids;
    if (attempt->route != search.route.name || attempt->destination != AttemptFailed::Destination::target ||
        !attempt->sequence_partition || batch.empty())
      continue;
    const std::int32_t partition = *attempt->sequence_partition;
    const auto record = finished.find(batch.front());
    if (record == finished.end()) continue;
    const std::pair place{attempt->instance, partition};
    if (latest.contains(place)) {
      Wait& earlier = waits[latest[place]];
      // The records that waited in a producer use the rate again when they are given to the next one.
      if (!have_same_producer(*earlier.first_failure, *attempt))
        earlier.end = std::min(earlier.end, attempt->started);
      if (attempt->started < earlier.end) continue;
    }
    latest[place] = waits.size();
    waits.push_back({attempt->instance, partition, attempt->started, record->second, attempt});
  }
  return waits;
}

/// Whether a record may have waited for another partition than the one in which it ended up. That takes a
/// second turn of the rate, and a growth of the target that the route can have learned of meanwhile.
bool may_have_moved(const ObstacleSearch& search, Instant ready, Instant delivered) {
  if (delivered - ready < search.route.send_interval.value_or(Duration{}) / 2) return false;
  const auto is_of_target = [&](const TopicGrew* growth) {
    return std::ranges::count(search.route.target_topics, growth->topic) > 0;
  };
  return std::ranges::any_of(
      search.events.between<TopicGrew>(ready - search.spec.timing.metadata_refresh, delivered), is_of_target);
}

/// When each record that can have had to wait could first be sent, in ascending order.
std::vector<Instant> ready_times_in(const Wait& wait, std::span<const RecordHistory> records,
                                    const ObstacleSearch& search) {
  std::vector<Instant> times;
  // `RecordHistory::ready` is not known yet. With a fixed delay, a record follows those before it in its
  // queue.
  std::map<OrderedQueue, Instant> latest_in_queue;
  for (const RecordHistory& record : records) {
    Instant ready = std::max({record.due, record.produced->t, wait.begin});
    if (!search.route.scheduled) {
      Instant& latest = latest_in_queue[queue_of(record)];
      ready = latest = std::max(latest, ready);
    }
    // The instance that had the record first may hand it over before it is delivered.
    const Ownership::Period* owner = search.ownership.period_at(record.produced->partition, ready);
    const bool was_owner = owner != nullptr && owner->instance == wait.instance;
    const bool went_elsewhere =
        record.delivered() && ((record.first_delivery().instance != wait.instance && !was_owner) ||
                               (record.first_delivery().partition != wait.partition &&
                                !may_have_moved(search, ready, record.first_delivery().t)));
    const bool was_seen =
        wait.first_failure != nullptr && std::ranges::count(wait.first_failure->ids, record.produced->id) > 0;
    if (!went_elsewhere && !was_seen && ready < wait.end && record.finished() > wait.begin)
      times.push_back(ready);
  }
  std::ranges::sort(times);
  return times;
}

/// Gives each waiting record the first turn that no other send has.
void add_unseen_sends(Sends& sends, std::span<const Instant> ready_times, Instant end, Duration interval) {
  Instant turn{};
  for (const Instant ready : ready_times) {
    const Instant waits_from = turn = std::max(turn, ready);
    for (auto taken = sends.upper_bound(turn - interval);
         taken != sends.end() && taken->first < turn + (interval / 2); ++taken)
      turn = taken->first + interval;
    if (turn >= end) return;
    sends.emplace(turn, waits_from);
  }
}

}  // namespace

void find_rate_obstacles(ObstacleSearch& search, std::span<const RecordHistory> records) {
  const Route& route = search.route;
  if (!route.send_interval) return;
  std::map<int, Sends> sends_by_instance;
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    if (attempt->route == route.name && attempt->destination == AttemptFailed::Destination::target)
      sends_by_instance[attempt->instance].emplace(attempt->started, attempt->started);
  }
  for (const Delivered* delivery : search.events.all<Delivered>()) {
    if (delivery->route == route.name && !delivery->dead_letter)
      sends_by_instance[delivery->instance].emplace(reached_target_at(*delivery),
                                                    reached_target_at(*delivery));
  }
  std::vector<Wait> waits = waits_for_retried_batches(search, records);
  for (const Obstacle& obstacle : search.found) {
    if (obstacle.kind != Obstacle::Kind::leader_away || obstacle.scope != Obstacle::Scope::target_partition)
      continue;
    for (const auto& [instance, sends] : sends_by_instance)
      waits.push_back({instance, obstacle.partition, obstacle.begin, obstacle.allowance_end()});
  }
  for (const Wait& wait : waits)
    add_unseen_sends(sends_by_instance[wait.instance], ready_times_in(wait, records, search), wait.end,
                     *route.send_interval);
  for (const auto& [instance, sends] : sends_by_instance) {
    for (const auto& [sent, from] : sends) {
      constexpr Duration tick{1};  // So that an attempt does not stand in front of its own record.
      search.found.push_back({Obstacle::Kind::rate_limit,
                              from + tick,
                              sent + tick + *route.send_interval,
                              {},
                              Obstacle::Scope::all,
                              0,
                              instance});
    }
  }
}

}  // namespace tarry::props
