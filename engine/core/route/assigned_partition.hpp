#pragma once

#include <cstdint>
#include <map>

#include "engine/base/partition_map.hpp"
#include "engine/core/dispatch/dispatcher.hpp"

namespace tarry::core {

enum class PartitionState : std::uint8_t {
  restoring,  ///< Its schedules are being read from the store. Until then it has nothing to send or commit.
  active,
  revoking,  ///< It starts no new sends, and will be unassigned once it has drained and been committed.
};

/// A partition is *dirty* if it has progress that no commit carries yet.
enum class CommitState : std::uint8_t { clean, dirty, in_flight, in_flight_and_dirty };

/// The state that the route keeps for each partition that it owns, whatever its delay policy is.
struct AssignedPartition {
  AssignmentKey key;
  PartitionState state = PartitionState::active;
  CommitState commit = CommitState::clean;  ///< Only the CommitTracker changes it.
  bool paused = false;
  bool last_commit_had_drain_heartbeat = false;
  bool has_stored_drain_heartbeat = false;
  /// Set once a schedule route's partition has been reassigned: when its new owner reads the store.
  std::optional<SteadyTime> restored_elsewhere_at{};
  /// The ordered queues that have given up a record, and may not send again until that is committed.
  /// Otherwise the next owner could deliver the given-up record after its successors. The value says whether
  /// the commit in flight includes the given-up record.
  std::map<OrderedQueueId, bool> queues_awaiting_commit{};
  /// As in the last commit that started, or in the checkpoint that the partition came with.
  std::optional<CommandProgress> commands{};
  std::optional<CommandPosition> effective_command{};  ///< See Checkpoint.
  /// The first send in flight at the last look. It is reported as unanswered if it is still there at the
  /// next.
  std::optional<UnansweredSend> first_in_flight{};
  bool has_unanswered_send = false;
  SteadyTime next_failure_commit_at{};  ///< Spaces out the commits that only report failures.

  [[nodiscard]] PartitionId id() const { return key.first; }
  [[nodiscard]] SendId send_id(Offset offset) const { return {key.first, key.second, offset}; }
  [[nodiscard]] bool is_revoking() const { return state == PartitionState::revoking; }
  [[nodiscard]] bool is_dirty() const {
    return commit == CommitState::dirty || commit == CommitState::in_flight_and_dirty;
  }
  [[nodiscard]] bool has_commit_in_flight() const {
    return commit == CommitState::in_flight || commit == CommitState::in_flight_and_dirty;
  }
};

using AssignedPartitions = PartitionMap<AssignedPartition>;

}  // namespace tarry::core
