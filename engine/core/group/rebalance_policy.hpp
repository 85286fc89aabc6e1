#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/core/group/previous_owner_wait.hpp"

namespace tarry::core {

enum class RebalanceProtocol : std::uint8_t { eager, cooperative };

/// How long a new owner waits before it reads the checkpoints. When the source grows, an eager member can
/// join again before it has committed. Its last commit or drain heartbeat then follows the new assignment.
constexpr Duration time_for_last_commit(RebalanceProtocol protocol) {
  return protocol == RebalanceProtocol::eager ? std::chrono::milliseconds{100} : Duration::zero();
}

/// Decides when a route accepts the partitions that its consumer group assigns, and which ones it unassigns.
///
/// An assignment is *pending* until the route has read the partitions' checkpoints and their previous owner
/// has stopped sending. When the source's metadata changes, librdkafka joins again without waiting for the
/// answer to its last rebalance event. So an assignment or a revoke can arrive while an earlier one is still
/// open.
///
/// An open transaction can hide the checkpoints of some partitions. The assignment is then accepted without
/// them, and those partitions are *unread*: owned, but not fetched until their checkpoints have been read.
class RebalancePolicy {
 public:
  using Partitions = std::vector<PartitionId>;

  /// `read_retry_interval` is the wait after a failure to read the checkpoints.
  explicit RebalancePolicy(Duration read_retry_interval) : read_retry_interval_{read_retry_interval} {}

  /// The group has assigned these partitions. Under the eager protocol they replace the owned partitions. The
  /// result lists the owned partitions that the caller must therefore revoke first.
  [[nodiscard]] Partitions on_assign(Partitions partitions, RebalanceProtocol protocol);
  /// The owned partitions that the caller must revoke once the consumer has joined again. An eager join gives
  /// up all of them, but librdkafka sends no revoke event if it decided to join before the route accepted
  /// them.
  [[nodiscard]] Partitions given_up_by_join(RebalanceProtocol protocol) const;
  /// The group has revoked these partitions, so they are no longer part of the pending assignment.
  void remove_from_pending(std::span<const PartitionId> partitions);
  /// From now on, every assignment is accepted as if it were empty. For a route that is stopping.
  void decline_assignments();

  /// Marks those of the partitions that are owned as revoking. Returns all the partitions that are revoking.
  Partitions begin_revocation(std::span<const PartitionId> partitions);
  /// The revoking partitions that are not in the pending assignment. If the group has begun a new generation
  /// since they were revoked, other members own them.
  [[nodiscard]] Partitions revoking_and_not_pending() const;
  /// The revoking partitions are no longer owned. Returns them, or nothing if no revocation was open.
  std::optional<Partitions> end_revocation();
  [[nodiscard]] bool is_revoking() const { return revoking_.has_value(); }

  /// The pending and the unread partitions, if it is time to read their checkpoints. An empty assignment
  /// needs no read.
  std::optional<Partitions> partitions_to_read(SteadyTime now);
  void begin_read() { read_ = Read::in_flight; }
  /// Returns false if the assignment has changed since the read began. Another owner may have committed since
  /// then, so the result must be discarded. Otherwise call `on_read_failed` or `on_read` next.
  bool end_read() { return std::exchange(read_, Read::none) == Read::in_flight; }
  void on_read_failed(SteadyTime now) { read_at_ = now + read_retry_interval_; }
  /// Returns false if the previous owner still has sends in flight, so that the assignment stays pending.
  /// Otherwise call `accept` next if an assignment is pending, and then `take`.
  bool on_read(const Checkpoints& checkpoints, SteadyTime now);
  /// Ends the pending assignment, and returns whether its partitions are now owned. They are not if an eager
  /// member has joined again in the meantime: it then owns nothing, and will get a new assignment.
  bool accept(RebalanceProtocol protocol, bool has_joined_again);
  /// These partitions, which are owned, are no longer unread.
  void take(const Checkpoints& checkpoints);

  [[nodiscard]] const std::optional<Partitions>& pending() const { return pending_; }
  [[nodiscard]] const std::set<PartitionId>& unread() const { return unread_; }

 private:
  enum class Read : std::uint8_t { none, in_flight, outdated };

  void outdate_read();

  Duration read_retry_interval_;
  std::set<PartitionId> owned_;
  std::set<PartitionId> unread_;
  std::optional<Partitions> pending_;
  std::optional<Partitions> revoking_;
  Read read_ = Read::none;
  SteadyTime read_at_{};
  PreviousOwnerWait previous_owner_;
  bool declining_ = false;
};

}  // namespace tarry::core
