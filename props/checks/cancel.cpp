// The `cancel` check: a record never arrives if its cancel or replacement was acknowledged by the cancel
// deadline. A later cancel must take effect between two attempts.
//
// A subject that promises no grace is excused if an obstacle may have kept it from reading the cancel in
// time, and need not heed a later cancel. history_index.cpp computes the deadline.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// The periods in which the route may have been unable to read a cancel, or to call an attempt back. A target
/// that only refuses attempts causes none.
Windows periods_out_of_control(const RouteObstacles& obstacles) {
  using enum Obstacle::Kind;
  std::vector<Window> windows;
  for (const Obstacle& obstacle : obstacles.all()) {
    // A transaction with the route's own offsets delays only a takeover, which is an obstacle itself.
    const bool holds_only_progress =
        obstacle.kind == open_transaction && obstacle.scope == Obstacle::Scope::held_up;
    if (!is_refusal(obstacle) && !is_requested(obstacle) && !holds_only_progress)
      windows.push_back({obstacle.begin, obstacle.allowance_end()});
  }
  return {std::move(windows), {}};
}

}  // namespace

CheckResult check_cancel(const HistoryIndex& index) {
  CheckResult result;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    const Route& route = *route_index.route;
    if (!route.scheduled) continue;
    const RouteObstacles& obstacles = *route_index.obstacles;
    const Windows out_of_control = periods_out_of_control(obstacles);
    const Duration time_to_heed = index.spec->late + obstacles.allowances().refill + (2 * route.longest_call);
    for (const RecordHistory& record : route_index.records) {
      if (record.cancelled == never || record.cancelled_by_operator() || !record.arrived()) continue;
      const Instant arrival = record.first_delivery().t;
      if (record.cancelled <= record.cancel_deadline) {
        if (!route.grace && obstacles.extend(record, {record.cancelled}).until >= record.due) continue;
        result.add(arrival, &record, [&] {
          return fmt::format("cancelled {} before it was due: {}",
                             format_milliseconds(record.due - record.cancelled), format_timeline(record));
        });
      } else if (const Instant heeded_by = record.cancelled + time_to_heed;
                 route.grace && arrival > heeded_by && !out_of_control.overlap(record.cancelled, heeded_by)) {
        result.add(arrival, &record, [&] {
          return fmt::format("cancelled {} before it arrived: {}",
                             format_milliseconds(arrival - record.cancelled), format_timeline(record));
        });
      }
    }
  }
  return result;
}

}  // namespace tarry::props
