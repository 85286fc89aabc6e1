// On a route with a `rate`, each attempt stands in front of its instance's records for one interval.

#include "props/checks/excuses/find_obstacles.hpp"

namespace tarry::props {

void find_rate_obstacles(ObstacleSearch& search) {
  const Route& route = search.route;
  if (!route.send_interval) return;
  const auto add = [&](int instance, Instant attempt) {
    const Instant sent =
        attempt + Duration{1};  // So that an attempt does not stand in front of its own record.
    search.found.push_back({Obstacle::Kind::rate_limit,
                            sent,
                            sent + *route.send_interval,
                            {},
                            Obstacle::Scope::all,
                            0,
                            instance});
  };
  for (const Delivered* delivery : search.events.all<Delivered>()) {
    if (delivery->route == route.name && !delivery->dead_letter)
      add(delivery->instance, reached_target_at(*delivery));
  }
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    if (attempt->route == route.name && attempt->destination == AttemptFailed::Destination::target)
      add(attempt->instance, attempt->started);
  }
}

}  // namespace tarry::props
