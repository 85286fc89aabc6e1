// The `rate` check: no instance delivers faster than its route's `rate`.
//
// Deliveries may bunch up by as much as they may be late. An obstacle on their way can bunch them further, so
// the count starts again after one.

#include <fmt/core.h>

#include <map>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// How far a route may fall behind its rate, and then catch up.
constexpr Duration catch_up_time = std::chrono::milliseconds{250};

Windows periods_of_bunching(const RouteObstacles& obstacles) {
  using enum Obstacle::Kind;
  std::vector<Window> windows;
  for (const Obstacle& obstacle : obstacles.all()) {
    const bool delays_only_sending = is_requested(obstacle) || obstacle.kind == no_owner ||
                                     obstacle.kind == takeover || obstacle.kind == new_assignment ||
                                     obstacle.kind == rebalance;
    if (!delays_only_sending) windows.push_back({obstacle.begin, obstacle.allowance_end()});
  }
  return {std::move(windows), {}};
}

/// By instance. One that joins with no partitions has new Kafka clients.
std::map<int, Windows> periods_of_starting(const EventsByType& events, const Allowances& allowances) {
  std::map<int, std::vector<Window>> windows;
  for (const Joining* joining : events.all<Joining>()) {
    if (joining->keeps.empty())
      windows[joining->instance].push_back({joining->t, joining->t + allowances.reconnect});
  }
  std::map<int, Windows> periods;
  for (auto& [instance, each] : windows) periods.emplace(instance, Windows{std::move(each), {}});
  return periods;
}

}  // namespace

CheckResult check_rate(const HistoryIndex& index) {
  CheckResult result;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    const Route& route = *route_index.route;
    if (!route.send_interval) continue;
    const Windows bunching = periods_of_bunching(*route_index.obstacles);
    const Duration tolerance = index.spec->late + catch_up_time + *route.send_interval;
    std::map<int, Instant> next_at;  // By instance, when its next delivery would be exactly on its rate.
    // Records can gather in a new producer while that is being set up.
    std::map<int, Windows> starts;
    if (route.target == Target::kafka)
      starts = periods_of_starting(index.events, route_index.obstacles->allowances());
    for (const Delivered* delivery : index.events.all<Delivered>()) {
      if (delivery->route != route.name || delivery->dead_letter) continue;
      const Instant time = reached_target_at(*delivery);
      Instant& next = next_at[delivery->instance];
      const auto start = starts.find(delivery->instance);
      if (bunching.overlap(time, time) || (start != starts.end() && start->second.overlap(time, time)))
        next = time;
      if (time + tolerance < next) {
        result.add(time, nullptr, [&] {
          return fmt::format("at {}, instance {} was {} ahead of the rate of the route {:?}",
                             format_instant(time), delivery->instance, format_milliseconds(next - time),
                             route.name);
        });
      }
      next = std::max(next, time) + *route.send_interval;
    }
  }
  return result;
}

}  // namespace tarry::props
