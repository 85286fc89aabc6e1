// How a RouteStateMachine gives up partitions.

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/route/route_state_machine.hpp"

namespace tarry::core {

void RouteStateMachine::revoked(std::span<const PartitionId> ids, Now now) {
  for (const PartitionId id : ids) {
    const auto found = assigned_partitions_.find(id);
    if (found == assigned_partitions_.end()) continue;
    AssignedPartition& assigned = found->second;
    count_probe(Probe::revoke_with_sends_in_flight, dispatcher_.in_flight(assigned.stream) > 0);
    count_probe(Probe::hand_over_awaits_handler, dispatcher_.calls(assigned.stream) > 0);
    count_probe(Probe::revoke_while_paused, assigned.paused);
    count_probe(Probe::revoke_during_hand_over, assigned.leaving);
    let_go(assigned);
  }
  if (!hand_over_) hand_over_ = {now.steady + policy_.cancel_sends_after, now.steady + policy_.give_up_after};
  if (!hand_over_->cancel_sends_at) hand_over_->cancel_sends_at = now.steady;
}

void RouteStateMachine::stop(Now now) {
  for (auto& [id, assigned] : assigned_partitions_) let_go(assigned);
  revoked({}, now);
}

void RouteStateMachine::lost(std::span<const PartitionId> ids) {
  for (const PartitionId id : ids) {
    count_probe(Probe::assignment_lost);
    const auto found = assigned_partitions_.find(id);
    if (found == assigned_partitions_.end()) continue;
    if (dispatcher_.in_flight(found->second.stream) > 0 && !sends_cancelled_)
      urgent_.emplace_back(start_cancel_sends());
    forget(found);
  }
}

void RouteStateMachine::let_go(AssignedPartition& assigned) {
  assigned.leaving = true;
  dispatcher_.close(assigned.stream);
  if (!transactional()) return;
  assigned.uncommitted = false;
  recount_uncommitted();
}

void RouteStateMachine::forget(std::map<PartitionId, AssignedPartition>::iterator assigned) {
  dispatcher_.forget(assigned->second.stream);
  const PartitionId id = assigned->first;
  assigned_partitions_.erase(assigned);
  forgotten(id);
  recount_uncommitted();
}

bool RouteStateMachine::is_draining(const AssignedPartition& assigned) const {
  return assigned.leaving && dispatcher_.in_flight(assigned.stream) > 0;
}

bool RouteStateMachine::leavers_drained() const {
  return std::ranges::none_of(assigned_partitions_, [&](const auto& p) { return is_draining(p.second); });
}

// A call or a request cannot be recalled, and the next owner would repeat it. So it gets all the time it
// takes.
bool RouteStateMachine::leavers_calling() const {
  return hand_over_ && !hand_over_->expelled && std::ranges::any_of(assigned_partitions_, [&](const auto& p) {
           return p.second.leaving && dispatcher_.calls(p.second.stream) > 0;
         });
}

// When the source grows, librdkafka joins again without waiting for the hand-over, and the partition may get
// its next owner meanwhile. These commits tell that one to wait.
void RouteStateMachine::linger(HandOver& hand_over, Now now) {
  if (now.steady < hand_over.linger_at) return;
  hand_over.linger_at = now.steady + drain_heartbeat_interval;
  for (auto& [id, assigned] : assigned_partitions_) {
    if (is_draining(assigned)) note_progress(assigned);
  }
  hurry_commit();
}

std::optional<Action> RouteStateMachine::advance_hand_over(HandOver& hand_over, Now now) {
  if (!leavers_drained()) {
    linger(hand_over, now);
    if (leavers_calling()) return std::nullopt;
    // Only once, since it also takes back the sends of the partitions that stay.
    if (hand_over.cancel_sends_at && now.steady >= *hand_over.cancel_sends_at) {
      hand_over.cancel_sends_at.reset();
      return start_cancel_sends();
    }
  }
  const bool committed = std::ranges::none_of(assigned_partitions_, [](const auto& p) {
    return p.second.leaving && (p.second.uncommitted || p.second.committing);
  });
  const bool clean = leavers_drained() && committed;
  if (now.steady >= hand_over.give_up_at && std::exchange(hand_over.rejoined, false) &&
      hand_over.extensions_left-- > 0) {
    hand_over.give_up_at = now.steady + policy_.give_up_after;
  }
  if (!clean && now.steady < hand_over.give_up_at) return std::nullopt;

  count_probe(Probe::hand_over_abandoned, !clean);
  for (auto assigned = assigned_partitions_.begin(); assigned != assigned_partitions_.end();) {
    const auto current = assigned++;
    if (current->second.leaving) forget(current);
  }
  hand_over_.reset();
  return Unassign{clean};
}

SteadyTime RouteStateMachine::next_step_of(const HandOver& hand_over) const {
  if (leavers_drained()) return hand_over.give_up_at;
  if (leavers_calling()) return hand_over.linger_at;
  return std::min(
      {hand_over.linger_at, hand_over.cancel_sends_at.value_or(SteadyTime::max()), hand_over.give_up_at});
}

CancelSends RouteStateMachine::start_cancel_sends() {
  count_probe(Probe::sends_cancelled);
  sends_cancelled_ = true;
  return {};
}

}  // namespace tarry::core
