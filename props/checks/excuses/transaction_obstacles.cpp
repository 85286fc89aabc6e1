// An open transaction stands in front of the readers of its partitions, and of the next owner of its offsets.
//
// Unless it is an operator's, a transaction counts only if something got in its producer's way. Otherwise a
// subject could excuse itself by being slow to commit.

#include <algorithm>
#include <map>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/excuses/windows.hpp"

namespace tarry::props {
namespace {

using Kind = Obstacle::Kind;
using Scope = Obstacle::Scope;

constexpr int any_producer = -1;

/// When each instance had trouble, on any route.
std::map<int, Windows> find_trouble(const ObstacleSearch& search) {
  std::map<int, std::vector<Window>> trouble;
  const auto add = [&](int instance, Instant begin, Instant end) {
    const Window window{begin, saturating_add(end, search.allowances.retry)};
    trouble[instance].push_back(window);
    // Instance 0 stands for a producer that is not known, and so may be this one.
    if (instance > 0) trouble[0].push_back(window);
  };
  const EventsByType& events = search.events;
  for (const auto* event : events.all<InstanceChanged>()) {
    if (event->state != InstanceChanged::State::started) add(event->instance, event->t, event->t);
  }
  for (const auto* event : events.all<CommitRefused>()) add(event->instance, event->t, event->t);
  for (const auto* event : events.all<AttemptFailed>()) add(event->instance, event->t, event->until);
  for (const auto* event : events.all<Unreachable>()) add(event->instance, event->t, event->until);
  for (const auto* event : events.all<NetworkSlow>()) add(any_producer, event->t, event->until);
  for (const auto* event : events.all<LeaderAway>()) add(any_producer, event->t, event->until);
  for (const auto* event : events.all<CoordinatorAway>()) add(any_producer, event->t, event->until);
  for (const auto* event : events.all<TopicDeleted>())
    add(any_producer, event->t, saturating_add(event->until, search.spec.timing.metadata_refresh));
  for (const auto* event : events.all<TopicGrew>())
    add(any_producer, event->t, event->t + search.spec.timing.metadata_refresh);

  std::map<int, Windows> by_instance;
  for (auto& [instance, windows] : trouble) by_instance.try_emplace(instance, std::move(windows), Duration{});
  return by_instance;
}

void add_for_readers(ObstacleSearch& search, Obstacle obstacle, const TopicPartition& written) {
  const Route& route = search.route;
  obstacle.partition = written.partition;
  if (written.topic == route.from) {
    obstacle.scope = reads_other_partitions(search, obstacle.end) ? Scope::all : Scope::source_partition;
  } else if (std::ranges::count(route.target_topics, written.topic) > 0 && route.exactly_once) {
    obstacle.scope = Scope::target_partition;
  } else if (written.topic == route.dead_letter && route.exactly_once) {
    obstacle.scope = Scope::undelivered;
  } else {
    return;
  }
  search.found.push_back(obstacle);
}

}  // namespace

void find_transaction_obstacles(ObstacleSearch& search) {
  std::map<int, Windows> trouble = find_trouble(search);
  for (const TransactionOpen* transaction : search.events.all<TransactionOpen>()) {
    if (!transaction->by_operator &&
        !trouble[transaction->instance].overlap(transaction->t, transaction->until) &&
        !trouble[any_producer].overlap(transaction->t, transaction->until)) {
      continue;
    }
    Obstacle obstacle{Kind::open_transaction, transaction->t, transaction->until, search.allowances.refill};
    for (const TopicPartition& written : transaction->partitions) add_for_readers(search, obstacle, written);

    // A takeover reads the offsets and the store. So does an expansion gate.
    const bool holds_progress =
        transaction->route == search.route.name ||
        std::ranges::count(transaction->partitions, search.route.store, &TopicPartition::topic) > 0;
    obstacle.scope = Scope::held_up;
    if (holds_progress) search.found.push_back(obstacle);
  }
}

}  // namespace tarry::props
