// When a topic grows, each client finds out at its next metadata refresh. In a source, keys move to other
// partitions, and a route that keeps their order holds them at an expansion gate until the producers have
// settled. The new partitions themselves are just partitions without an owner.

#include <algorithm>
#include <ranges>
#include <set>

#include "props/checks/excuses/find_obstacles.hpp"

namespace tarry::props {
namespace {

using Kind = Obstacle::Kind;
using Scope = Obstacle::Scope;

bool writes_to(const Route& route, const std::string& topic) {
  return std::ranges::count(route.target_topics, topic) > 0 || topic == route.dead_letter ||
         topic == route.store;
}

/// The first metadata refresh that nothing keeps from the brokers. `others` are in order of time.
Instant noticed_by(const TopicGrew& growth, const ObstacleSearch& search,
                   const std::vector<Obstacle>& others) {
  const Duration refresh = search.spec.timing.metadata_refresh;
  Instant noticed = growth.t + refresh;
  for (const Obstacle& obstacle : others) {
    const bool is_outage =
        obstacle.kind == Kind::leader_away || obstacle.kind == Kind::cut_off || obstacle.kind == Kind::frozen;
    if (is_outage && obstacle.begin <= noticed && obstacle.end > obstacle.begin)
      noticed = std::max(noticed, saturating_add(obstacle.end, refresh));
  }
  return noticed;
}

/// An instance that is idle when a topic grows replaces its producer only when it next has something to send.
void add_for_first_sends(ObstacleSearch& search, const TopicGrew& growth) {
  const Instant noticed = growth.t + search.spec.timing.metadata_refresh;
  std::set<std::pair<int, int>> seen;  // Instances, each with a target topic.
  const auto add_if_first = [&](const auto& send, int topic) {
    if (send.route != search.route.name || !seen.emplace(send.instance, topic).second) return;
    search.found.push_back({.kind = Kind::growth,
                            .begin = send.t - search.allowances.reconnect,
                            .end = send.t,
                            .allowance = search.route.time_per_record,
                            .instance = send.instance});
  };
  constexpr int dead_letter_topic = -1;
  for (const Delivered* delivery : search.events.between<Delivered>(noticed, never))
    add_if_first(*delivery, delivery->dead_letter ? dead_letter_topic : delivery->target_topic);
  seen.clear();
  for (const AttemptFailed* attempt : search.events.between<AttemptFailed>(noticed, never))
    add_if_first(*attempt,
                 attempt->destination == AttemptFailed::Destination::dead_letter ? dead_letter_topic : 0);
}

/// A moved key waits for its older records in any other partition. So while the gate is active, every
/// obstacle of the route stands in front of it. Each may also keep the gate active, as a new owner settles
/// anew.
void add_for_moved_keys(ObstacleSearch& search, const TopicGrew& growth,
                        const std::vector<Obstacle>& others) {
  const Route& route = search.route;
  const Duration settling =
      search.spec.recovery.value_or(route.settle + search.spec.timing.metadata_refresh) + route.delay;
  const Duration allowance = search.allowances.reconnect;
  Instant active_until = growth.t + settling + route.settle;
  search.found.push_back({Kind::growth, growth.t, growth.t + settling, allowance, Scope::moved_keys});
  for (Obstacle obstacle : others) {
    if (obstacle.begin > active_until) break;
    if (obstacle.allowance_end() < growth.t) continue;
    active_until = std::max(active_until, saturating_add(obstacle.allowance_end(), settling));
    if (obstacle.kind == Kind::takeover) {
      search.found.push_back({Kind::growth, obstacle.begin, saturating_add(obstacle.end, settling), allowance,
                              Scope::moved_keys});
    }
    obstacle.scope = Scope::moved_keys;
    obstacle.instance = 0;
    obstacle.allowance += allowance;
    search.found.push_back(obstacle);
  }
}

}  // namespace

void find_growth_obstacles(ObstacleSearch& search) {
  const Route& route = search.route;
  if (search.events.all<TopicGrew>().empty()) return;
  std::vector<Obstacle> others{search.found.begin(), search.found.end()};
  std::ranges::stable_sort(others, {}, &Obstacle::begin);
  for (const TopicGrew* growth : search.events.all<TopicGrew>()) {
    const bool is_source = growth->topic == route.from;
    if (is_source && !route.scheduled && route.ordering == Ordering::key)
      add_for_moved_keys(search, *growth, others);
    if (writes_to(route, growth->topic)) add_for_first_sends(search, *growth);
    // A route replaces its producer, or looks for cancels in the new partitions, or expects a rebalance.
    if (writes_to(route, growth->topic) || (is_source && (route.scheduled || route.exactly_once))) {
      search.found.push_back(
          {Kind::growth, growth->t, noticed_by(*growth, search, others), search.allowances.reconnect});
    }
  }
}

}  // namespace tarry::props
