#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "engine/base/checkpoint.hpp"

namespace tarry::core {

/// Decides whether the new owner of some partitions must wait for their previous owner.
///
/// A previous owner that still has sends in flight keeps changing the drain heartbeat in its checkpoints. The
/// new owner waits until the heartbeat is gone, or has stopped changing because the previous owner has died.
class PreviousOwnerWait {
 public:
  /// How often the new owner reads the checkpoints while it waits.
  static constexpr Duration poll_interval = drain_heartbeat_interval / 10;

  /// Takes the checkpoints that were just read.
  bool must_wait(const Checkpoints& checkpoints, SteadyTime now) {
    std::map<PartitionId, std::int64_t> heartbeats;
    for (const auto& [id, checkpoint] : checkpoints) {
      if (checkpoint && checkpoint->drain_heartbeat != 0) heartbeats[id] = checkpoint->drain_heartbeat;
    }
    if (std::exchange(last_heartbeats_, heartbeats) != heartbeats) changed_at_ = now;
    return !heartbeats.empty() && now < changed_at_ + drain_heartbeat_timeout;
  }

 private:
  std::map<PartitionId, std::int64_t> last_heartbeats_;
  SteadyTime changed_at_{};
};

}  // namespace tarry::core
