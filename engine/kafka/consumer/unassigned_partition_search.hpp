#pragma once

#include <variant>

#include "engine/kafka/handles.hpp"
#include "engine/os/worker.hpp"
#include "tarry/config.hpp"

namespace tarry::kafka {

/// A job for an os::Worker. It finds out whether the route's group has settled with partitions that no member
/// owns, and replies only if so.
///
/// A static member that returns gets its old assignment without a rebalance. It may have owed the group one:
/// the source has grown meanwhile, or it was away between the two rounds of a cooperative rebalance.
class UnassignedPartitionSearch {
 public:
  using Request = std::monostate;
  using Reply = std::monostate;

  UnassignedPartitionSearch(Route route, Properties properties)
      : route_{std::move(route)}, properties_{std::move(properties)} {}

  Duration step(os::WorkerQueues<Request, Reply>& queues);

 private:
  Route route_;
  Properties properties_;
  Client client_;  ///< Null unless a search is under way.
  bool searching_ = false;
  int sightings_in_a_row_ = 0;
};

}  // namespace tarry::kafka
