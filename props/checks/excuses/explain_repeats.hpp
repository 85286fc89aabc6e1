#pragma once

#include <span>
#include <vector>

#include "props/checks/excuses/route_obstacles.hpp"

namespace tarry::props {

/// Finds the events that put a route's deliveries in doubt, and sets each record's `doubts` and
/// `in_doubt_since`. The result owns what those point to.
std::deque<Doubt> explain_repeats(std::span<RecordHistory> records, const EventsByType& events,
                                  const RouteObstacles& obstacles, const Spec& spec);

}  // namespace tarry::props
