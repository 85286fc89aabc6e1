// An instance that is frozen or cut off stands in front of the partitions that it owns. A broker that is away
// stands in front of the records that need it.

#include <algorithm>
#include <array>

#include "props/checks/excuses/find_obstacles.hpp"

namespace tarry::props {
namespace {

using Kind = Obstacle::Kind;
using Scope = Obstacle::Scope;

/// For an outage that only holds traffic up. A short one breaks no connection, so there is less to recover
/// from.
Obstacle pause(Kind kind, Instant begin, Instant end, const ObstacleSearch& search) {
  const Duration length = end == never ? Duration::zero() : end - begin;
  return {.kind = kind,
          .begin = begin,
          .end = end,
          .allowance = std::min(length + search.spec.timing.round_trip, search.allowances.retry),
          .fails_sends = true,
          .blocks_commits = true};
}

}  // namespace

bool has_grown(const ObstacleSearch& search, const std::string& topic, Instant time) {
  return std::ranges::any_of(search.events.all<TopicGrew>(), [&](const TopicGrew* growth) {
    return growth->topic == topic && growth->t <= time;
  });
}

bool reads_other_partitions(const ObstacleSearch& search, Instant time) {
  const Route& route = search.route;
  return route.scheduled && (route.searches_all_partitions || has_grown(search, route.from, time));
}

void add_for_partition(ObstacleSearch& search, Obstacle obstacle, const std::string& topic,
                       std::optional<std::int32_t> partition) {
  const Route& route = search.route;
  obstacle.partition = partition.value_or(0);
  const auto add = [&](Scope scope, bool is_written) {
    obstacle.scope = scope;
    obstacle.fails_sends = is_written;
    obstacle.blocks_commits = topic == route.store;
    search.found.push_back(obstacle);
  };
  if (topic == route.from) {
    const bool needs_all = !partition || reads_other_partitions(search, obstacle.allowance_end());
    add(needs_all ? Scope::all : Scope::source_partition, false);
  }
  // One transaction holds the records for all partitions.
  if (std::ranges::count(route.target_topics, topic) > 0)
    add(partition && !route.exactly_once ? Scope::target_partition : Scope::all, true);
  if (topic == route.dead_letter)
    add(route.exactly_once ? Scope::all : Scope::undelivered, route.exactly_once);
  if (topic == route.store) add(Scope::all, route.exactly_once);
}

void find_outage_obstacles(ObstacleSearch& search) {
  const Route& route = search.route;
  for (const Unreachable* event : search.events.all<Unreachable>()) {
    if (event->cause == Unreachable::Cause::late_request) continue;
    constexpr std::array kinds{Kind::frozen, Kind::cut_off, Kind::throttled, Kind::broken_connection};
    const Kind kind = kinds.at(static_cast<std::size_t>(event->cause));
    Obstacle& obstacle = search.found.emplace_back(pause(kind, event->t, event->until, search));
    obstacle.instance = event->instance;
    if (kind == Kind::broken_connection) obstacle.allowance = search.allowances.retry;
  }
  for (const NetworkSlow* event : search.events.all<NetworkSlow>()) {
    const Instant last_arrival = saturating_add(event->until, event->latency);
    search.found.push_back(pause(Kind::slow_network, event->t, last_arrival, search));
  }
  for (const LeaderAway* event : search.events.all<LeaderAway>()) {
    const bool is_read = event->topic == route.from || event->topic == route.store;
    const Duration allowance =
        std::max(search.allowances.retry, is_read ? search.allowances.refetch : Duration::zero());
    add_for_partition(search, {Kind::leader_away, event->t, event->until, allowance}, event->topic,
                      event->partition);
  }
  // A client that has been told that a topic is gone finds it again only at its next metadata refresh.
  for (const TopicDeleted* event : search.events.all<TopicDeleted>()) {
    const std::size_t earlier = search.found.size();
    const Instant noticed = saturating_add(event->until, search.spec.timing.metadata_refresh);
    add_for_partition(search, {Kind::topic_deleted, event->t, noticed, search.allowances.retry}, event->topic,
                      std::nullopt);
    if (event->topic == route.from) search.found.at(earlier).blocks_commits = true;
  }
  for (const CoordinatorAway* event : search.events.all<CoordinatorAway>()) {
    if (event->route.empty() ? !route.exactly_once && !route.scheduled : event->route != route.name) continue;
    search.found.push_back({.kind = Kind::coordinator_away,
                            .begin = event->t,
                            .end = event->until,
                            .allowance = search.allowances.retry,
                            .fails_sends = route.exactly_once,
                            .blocks_commits = true});
  }
}

}  // namespace tarry::props
