// How the RouteStateMachine stops owning partitions: in a revocation, or at once when they are lost.

#include <algorithm>

#include "engine/base/probe.hpp"
#include "engine/core/route/route_state_machine.hpp"

namespace tarry::core {
namespace {

Duration next_owner_wait(const AssignedPartition& partition) {
  return partition.has_stored_drain_heartbeat ? drain_heartbeat_timeout : Duration::zero();
}

}  // namespace

void RouteStateMachine::on_revoked(const std::vector<PartitionId>& ids, Now now) {
  for (const PartitionId id : ids) {
    const auto found = partitions_.find(id);
    if (found == partitions_.end()) continue;
    AssignedPartition& partition = found->second;
    count_probe(Probe::revoke_with_sends_in_flight, dispatcher_.sends_in_flight(partition.key) > 0);
    count_probe(Probe::revocation_awaits_call, dispatcher_.calls_in_flight(partition.key) > 0);
    count_probe(Probe::revoke_while_paused, partition.paused);
    count_probe(Probe::revoke_during_revocation, partition.is_revoking());
    start_revoking(partition);
  }
  if (revocation_) {
    revocation_->on_more_partitions(now.steady);
  } else {
    revocation_.emplace(settings_.revocation, now.steady);
  }
}

void RouteStateMachine::on_stop_requested(Now now) {
  for (auto& [id, partition] : partitions_) start_revoking(partition);
  on_revoked({}, now);
}

void RouteStateMachine::on_join_started(Now now) {
  if (!revocation_) return;
  revocation_->on_rejoin();
  for (const auto& [id, partition] : partitions_) {
    if (partition.is_revoking()) silent_since_.try_emplace(id, now.steady);
  }
}

void RouteStateMachine::on_rebalance_status(RebalanceStatus status, Now now) {
  if (commits_.rebalancing() && !status.in_progress) {
    for (auto& [id, since] : silent_since_) since = now.steady;
  }
  commits_.set_rebalancing(status.in_progress);
}

// The group accepts this member's commit for a partition that it has given to another. Once that owner has
// stopped waiting, such a commit would rewind it, and put schedules that it has ended back into the store.
void RouteStateMachine::drop_superseded_partitions(const std::vector<PartitionId>& committed,
                                                   CommitOutcome outcome, Now now) {
  std::vector<PartitionId> superseded;
  for (auto& [id, since] : silent_since_) {
    const bool was_in_commit = std::ranges::count(committed, id) > 0;
    // A commit may have been stored long before its outcome became known.
    if (was_in_commit && outcome == CommitOutcome::stored)
      since = std::max(since, commits_.last_started_at());
    const bool will_commit = was_in_commit || partitions_.at(id).is_dirty();
    if (will_commit && !commits_.rebalancing() && now.steady >= since + drain_heartbeat_timeout)
      superseded.push_back(id);
  }
  for (const PartitionId id : superseded) on_lost(id);
}

void RouteStateMachine::on_reassigned(const PartitionsReassigned& reassigned, Now now) {
  if (!settings_.schedule) return;
  for (auto& [id, partition] : partitions_) {
    if (partition.restored_elsewhere_at || std::ranges::count(reassigned.partitions, id) == 0) continue;
    partition.restored_elsewhere_at = now.steady + next_owner_wait(partition);
  }
}

void RouteStateMachine::on_checkpoint_stored(AssignedPartition& partition) {
  partition.has_stored_drain_heartbeat = partition.last_commit_had_drain_heartbeat;
  if (partition.restored_elsewhere_at)
    partition.restored_elsewhere_at = commits_.last_started_at() + next_owner_wait(partition);
}

// The new owner reads the store once, and deletes only what it knows to be there. A schedule that is written
// after that would outlive its delivery or its cancel, and fire under a later owner.
void RouteStateMachine::drop_partitions_restored_elsewhere(Now now) {
  std::vector<PartitionId> restored;
  for (const auto& [id, partition] : partitions_) {
    if (partition.commit == CommitState::dirty &&
        now.steady >= partition.restored_elsewhere_at.value_or(SteadyTime::max()))
      restored.push_back(id);
  }
  for (const PartitionId id : restored) on_lost(id);
}

void RouteStateMachine::on_lost(PartitionId id) {
  count_probe(Probe::assignment_lost);
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  if (dispatcher_.sends_in_flight(found->second.key) > 0 && !cancelled_since_last_send_) {
    urgent_actions_.emplace_back(cancel_sends());
  }
  remove(found);
}

void RouteStateMachine::start_revoking(AssignedPartition& partition) {
  partition.state = PartitionState::revoking;
  dispatcher_.stop_partition(partition.key);
  if (transactional()) commits_.discard_progress(partition);  // `CommitTracker::mark_dirty` says why.
}

std::optional<Action> RouteStateMachine::advance_revocation(Revocation& revocation, Now now) {
  // When the source grows, librdkafka joins again without waiting for the revocation, and a partition can get
  // its next owner early. The drain heartbeats tell that owner to wait.
  if (any_draining() && revocation.take_drain_heartbeat(now.steady)) {
    for (auto& [id, partition] : partitions_) {
      if (is_draining(partition)) commits_.mark_dirty(partition);
    }
    commits_.commit_soon();
  }
  drop_partitions_restored_elsewhere(now);
  if (!urgent_actions_.empty()) return take_urgent_action();
  const bool draining = any_draining();
  if (draining) {
    if (revocation_awaits_call()) return std::nullopt;
    if (revocation.take_cancel_sends(now.steady)) return cancel_sends();
  }
  const bool committed = std::ranges::none_of(partitions_, [](const auto& each) {
    return each.second.is_revoking() && each.second.commit != CommitState::clean;
  });
  const bool clean = !draining && committed;
  if (!clean && !revocation.has_timed_out(now.steady)) return std::nullopt;

  count_probe(Probe::revocation_abandoned, !clean);
  abandoned_since_last_send_ = !clean;
  for (auto each = partitions_.begin(); each != partitions_.end();) {
    each = each->second.is_revoking() ? remove(each) : std::next(each);
  }
  revocation_.reset();
  return Unassign{clean};
}

SteadyTime RouteStateMachine::next_deadline(const Revocation& revocation) const {
  if (!any_draining()) return revocation.abandon_at();
  return revocation_awaits_call() ? revocation.drain_heartbeat_at() : revocation.next_deadline();
}

bool RouteStateMachine::is_draining(const AssignedPartition& partition) const {
  return partition.is_revoking() && dispatcher_.sends_in_flight(partition.key) > 0;
}

bool RouteStateMachine::any_draining() const {
  return std::ranges::any_of(partitions_, [&](const auto& each) { return is_draining(each.second); });
}

// A handler call or an HTTP request cannot be cancelled, and the next owner would repeat it. So a revocation
// waits for it, however long it takes.
bool RouteStateMachine::revocation_awaits_call() const {
  return revocation_ && !revocation_->expelled() && std::ranges::any_of(partitions_, [&](const auto& each) {
           return each.second.is_revoking() && dispatcher_.calls_in_flight(each.second.key) > 0;
         });
}

CancelSends RouteStateMachine::cancel_sends() {
  count_probe(Probe::sends_cancelled);
  cancelled_since_last_send_ = true;
  return {};
}

AssignedPartitions::iterator RouteStateMachine::remove(AssignedPartitions::iterator partition) {
  silent_since_.erase(partition->first);
  commits_.discard_progress(partition->second);
  dispatcher_.remove_partition(partition->second.key);
  policy_->remove_partition(partition->first);
  return partitions_.erase(partition);
}

}  // namespace tarry::core
