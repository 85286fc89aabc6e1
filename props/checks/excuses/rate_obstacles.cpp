// On a route with a `rate`, each attempt stands in front of its instance's records for one interval.

#include <algorithm>
#include <map>

#include "props/checks/excuses/find_obstacles.hpp"

namespace tarry::props {

void find_rate_obstacles(ObstacleSearch& search) {
  const Route& route = search.route;
  if (!route.send_interval) return;
  const auto add = [&](int instance, Instant attempt, std::ptrdiff_t intervals = 1) {
    const Instant sent =
        attempt + Duration{1};  // So that an attempt does not stand in front of its own record.
    search.found.push_back({Obstacle::Kind::rate_limit,
                            sent,
                            sent + (intervals * *route.send_interval),
                            {},
                            Obstacle::Scope::all,
                            0,
                            instance});
  };
  std::map<RecordId, const AttemptFailed*> first_failures;
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    if (attempt->route != route.name || attempt->destination != AttemptFailed::Destination::target) continue;
    add(attempt->instance, attempt->started);
    for (const RecordId id : attempt->ids) first_failures.try_emplace(id, attempt);
  }
  for (const Delivered* delivery : search.events.all<Delivered>()) {
    if (delivery->route != route.name || delivery->dead_letter) continue;
    add(delivery->instance, reached_target_at(*delivery));
    // Records that arrive in a bunch with a retried one were sent earlier, and waited unseen in the producer.
    if (!delivery->id) continue;
    const auto failure = first_failures.extract(*delivery->id);
    if (!failure || failure.mapped()->instance != delivery->instance) continue;
    const auto is_in_bunch = [&](const Delivered* other) {
      return other->route == route.name && other->instance == delivery->instance;
    };
    add(delivery->instance, failure.mapped()->started,
        std::ranges::count_if(
            search.events.between<Delivered>(delivery->t, delivery->t + (*route.send_interval / 2)),
            is_in_bunch));
  }
}

}  // namespace tarry::props
