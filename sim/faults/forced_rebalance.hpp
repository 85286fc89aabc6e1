#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/cluster/interceptor.hpp"
#include "sim/cluster/obstacle_observer.hpp"
#include "tarry/config.hpp"

// The two ways to make a route's consumer group rebalance from outside, when nothing about it has changed.
namespace tarry::sim {

/// For the simulated cluster. The interceptor answers one heartbeat in each route's group with
/// REBALANCE_IN_PROGRESS, and calls `on_effect`. That member then joins again, which starts a real rebalance.
std::unique_ptr<Interceptor> make_rebalance_interceptor(const std::vector<Route>& routes,
                                                        ObstacleObserver& obstacles,
                                                        std::function<void()> on_effect);

/// For a real cluster. An extra member that wants none of the route's partitions joins the route's group and
/// leaves again. Waits up to two minutes for the rebalance, and then throws HarnessError.
void join_and_leave_group(const Route& route, const Properties& properties);

}  // namespace tarry::sim
