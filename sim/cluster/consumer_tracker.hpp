#pragma once

#include <memory>

#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/interceptor.hpp"
#include "sim/cluster/obstacle_observer.hpp"

namespace tarry::sim {

/// Returns an interceptor that reports consumers' fetches, commits, assignments and expulsions to `observer`.
/// It must be nearer to the clients than the broker features that change those replies, so that it sees what
/// consumers are really told.
std::unique_ptr<Interceptor> track_consumers(BrokerObserver& observer, ObstacleObserver& obstacles);

}  // namespace tarry::sim
