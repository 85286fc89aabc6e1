// How a Forwarder gives up partitions.

#include <algorithm>
#include <utility>

#include "engine/core/forwarder.hpp"
#include "engine/core/probe.hpp"

namespace tarry::core {

void Forwarder::revoked(std::span<const PartitionId> ids, Now now) {
  for (const PartitionId id : ids) {
    const auto found = partitions_.find(id);
    if (found == partitions_.end()) continue;
    Partition& partition = found->second;
    count(Probe::revoke_with_sends_in_flight, dispatcher_.in_flight(partition.stream) > 0);
    count(Probe::hand_over_awaits_handler, dispatcher_.calls(partition.stream) > 0);
    count(Probe::revoke_while_paused, partition.paused);
    count(Probe::revoke_during_hand_over, partition.leaving);
    let_go(partition);
  }
  if (!hand_over_) hand_over_ = {now.steady + policy_.recall_after, now.steady + policy_.give_up_after};
}

void Forwarder::stop(Now now) {
  for (auto& [id, partition] : partitions_) let_go(partition);
  revoked({}, now);
}

void Forwarder::lost(std::span<const PartitionId> ids) {
  for (const PartitionId id : ids) {
    count(Probe::assignment_lost);
    const auto found = partitions_.find(id);
    if (found == partitions_.end()) continue;
    if (dispatcher_.in_flight(found->second.stream) > 0 && !recalled_) urgent_.emplace_back(start_recall());
    forget(found);
  }
}

void Forwarder::let_go(Partition& partition) {
  partition.leaving = true;
  dispatcher_.close(partition.stream);
  if (!transactional()) return;
  partition.uncommitted = false;
  recount_uncommitted();
}

void Forwarder::forget(std::map<PartitionId, Partition>::iterator partition) {
  dispatcher_.forget(partition->second.stream);
  partitions_.erase(partition);
  recount_uncommitted();
}

bool Forwarder::leavers_drained() const {
  return std::ranges::none_of(partitions_, [&](const auto& p) {
    return p.second.leaving && dispatcher_.in_flight(p.second.stream) > 0;
  });
}

// A call or a request cannot be recalled, and the next owner would repeat it. So it gets all the time it
// takes.
bool Forwarder::leavers_calling() const {
  return hand_over_ && !hand_over_->expelled && std::ranges::any_of(partitions_, [&](const auto& p) {
           return p.second.leaving && dispatcher_.calls(p.second.stream) > 0;
         });
}

std::optional<Action> Forwarder::advance_hand_over(HandOver& hand_over, Now now) {
  if (leavers_calling()) return std::nullopt;
  if (!recalled_ && now.steady >= hand_over.recall_at && !leavers_drained()) return start_recall();
  const bool committed = std::ranges::none_of(partitions_, [](const auto& p) {
    return p.second.leaving && (p.second.uncommitted || p.second.committing);
  });
  const bool clean = leavers_drained() && committed;
  if (now.steady >= hand_over.give_up_at && std::exchange(hand_over.rejoined, false) &&
      hand_over.extensions_left-- > 0) {
    hand_over.give_up_at = now.steady + policy_.give_up_after;
  }
  if (!clean && now.steady < hand_over.give_up_at) return std::nullopt;

  count(Probe::hand_over_abandoned, !clean);
  for (auto partition = partitions_.begin(); partition != partitions_.end();) {
    const auto current = partition++;
    if (current->second.leaving) forget(current);
  }
  hand_over_.reset();
  return Release{clean};
}

Recall Forwarder::start_recall() {
  count(Probe::sends_recalled);
  recalled_ = true;
  return {};
}

}  // namespace tarry::core
