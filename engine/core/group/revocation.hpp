#pragma once

#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// The deadlines of a revocation that is under way.
///
/// In a revocation the route starts no new sends for the revoked partitions, waits for their sends in flight,
/// commits, and then unassigns them. This class says when to stop waiting for each of those steps.
class Revocation {
 public:
  struct Timeouts {
    /// How long the sink may keep retrying before its sends are cancelled.
    Duration cancel_sends_after{};
    /// How long the whole revocation may take, unless the group shows that it is still waiting for us.
    Duration abandon_after{};
  };

  Revocation(const Timeouts& timeouts, SteadyTime now);

  /// More partitions were revoked. If the sends were cancelled once already, they are cancelled again at
  /// once.
  void on_more_partitions(SteadyTime now);
  /// The consumer has begun another join, so the group is alive and the revocation may take longer.
  void on_rejoin() { rejoined_ = true; }
  /// A call that the revocation was waiting for has returned. The timeouts start again.
  void restart_timeouts(SteadyTime now);
  /// The group has gone on without us, so there is nothing left to wait for.
  void on_expelled(SteadyTime now);

  /// True when the next drain heartbeat should be committed.
  bool take_drain_heartbeat(SteadyTime now);
  /// True when the sends should be cancelled. That happens only once, because it also cancels the sends of
  /// the partitions that are not revoked.
  bool take_cancel_sends(SteadyTime now);
  /// True if the partitions must be unassigned now, even with sends in flight or progress uncommitted.
  bool has_timed_out(SteadyTime now);

  [[nodiscard]] bool expelled() const { return expelled_; }
  [[nodiscard]] SteadyTime drain_heartbeat_at() const { return drain_heartbeat_at_; }
  [[nodiscard]] SteadyTime abandon_at() const { return abandon_at_; }
  /// The earliest of all the deadlines.
  [[nodiscard]] SteadyTime next_deadline() const;

 private:
  Timeouts timeouts_;
  std::optional<SteadyTime> cancel_sends_at_;  ///< Empty once the sends have been cancelled.
  SteadyTime abandon_at_;
  SteadyTime drain_heartbeat_at_{};
  int extensions_left_ = 3;
  bool rejoined_ = false;  ///< Since the last extension.
  bool expelled_ = false;
};

}  // namespace tarry::core
