// How a Conductor gives up partitions.

#include <algorithm>
#include <utility>

#include "engine/core/conductor.hpp"
#include "engine/core/probe.hpp"

namespace tarry::core {

void Conductor::revoked(std::span<const PartitionId> ids, Now now) {
  for (const PartitionId id : ids) {
    const auto found = tenures_.find(id);
    if (found == tenures_.end()) continue;
    Tenure& tenure = found->second;
    count(Probe::revoke_with_sends_in_flight, dispatcher_.in_flight(tenure.stream) > 0);
    count(Probe::hand_over_awaits_handler, dispatcher_.calls(tenure.stream) > 0);
    count(Probe::revoke_while_paused, tenure.paused);
    count(Probe::revoke_during_hand_over, tenure.leaving);
    let_go(tenure);
  }
  if (!hand_over_) hand_over_ = {now.steady + policy_.recall_after, now.steady + policy_.give_up_after};
  if (!hand_over_->recall_at) hand_over_->recall_at = now.steady;
}

void Conductor::stop(Now now) {
  for (auto& [id, tenure] : tenures_) let_go(tenure);
  revoked({}, now);
}

void Conductor::lost(std::span<const PartitionId> ids) {
  for (const PartitionId id : ids) {
    count(Probe::assignment_lost);
    const auto found = tenures_.find(id);
    if (found == tenures_.end()) continue;
    if (dispatcher_.in_flight(found->second.stream) > 0 && !recalled_) urgent_.emplace_back(start_recall());
    forget(found);
  }
}

void Conductor::let_go(Tenure& tenure) {
  tenure.leaving = true;
  dispatcher_.close(tenure.stream);
  if (!transactional()) return;
  tenure.uncommitted = false;
  recount_uncommitted();
}

void Conductor::forget(std::map<PartitionId, Tenure>::iterator tenure) {
  dispatcher_.forget(tenure->second.stream);
  const PartitionId id = tenure->first;
  tenures_.erase(tenure);
  forgotten(id);
  recount_uncommitted();
}

bool Conductor::is_draining(const Tenure& tenure) const {
  return tenure.leaving && dispatcher_.in_flight(tenure.stream) > 0;
}

bool Conductor::leavers_drained() const {
  return std::ranges::none_of(tenures_, [&](const auto& p) { return is_draining(p.second); });
}

// A call or a request cannot be recalled, and the next owner would repeat it. So it gets all the time it
// takes.
bool Conductor::leavers_calling() const {
  return hand_over_ && !hand_over_->expelled && std::ranges::any_of(tenures_, [&](const auto& p) {
           return p.second.leaving && dispatcher_.calls(p.second.stream) > 0;
         });
}

// When the source grows, librdkafka joins again without waiting for the hand-over, and the partition may get
// its next owner meanwhile. These commits tell that one to wait.
void Conductor::linger(HandOver& hand_over, Now now) {
  if (now.steady < hand_over.linger_at) return;
  hand_over.linger_at = now.steady + lingering_interval;
  for (auto& [id, tenure] : tenures_) {
    if (is_draining(tenure)) note_progress(tenure);
  }
  hurry_commit();
}

std::optional<Action> Conductor::advance_hand_over(HandOver& hand_over, Now now) {
  if (!leavers_drained()) {
    linger(hand_over, now);
    if (leavers_calling()) return std::nullopt;
    // Only once, since it also takes back the sends of the partitions that stay.
    if (hand_over.recall_at && now.steady >= *hand_over.recall_at) {
      hand_over.recall_at.reset();
      return start_recall();
    }
  }
  const bool committed = std::ranges::none_of(tenures_, [](const auto& p) {
    return p.second.leaving && (p.second.uncommitted || p.second.committing);
  });
  const bool clean = leavers_drained() && committed;
  if (now.steady >= hand_over.give_up_at && std::exchange(hand_over.rejoined, false) &&
      hand_over.extensions_left-- > 0) {
    hand_over.give_up_at = now.steady + policy_.give_up_after;
  }
  if (!clean && now.steady < hand_over.give_up_at) return std::nullopt;

  count(Probe::hand_over_abandoned, !clean);
  for (auto tenure = tenures_.begin(); tenure != tenures_.end();) {
    const auto current = tenure++;
    if (current->second.leaving) forget(current);
  }
  hand_over_.reset();
  return Release{clean};
}

SteadyTime Conductor::next_step_of(const HandOver& hand_over) const {
  if (leavers_drained()) return hand_over.give_up_at;
  if (leavers_calling()) return hand_over.linger_at;
  return std::min(
      {hand_over.linger_at, hand_over.recall_at.value_or(SteadyTime::max()), hand_over.give_up_at});
}

Recall Conductor::start_recall() {
  count(Probe::sends_recalled);
  recalled_ = true;
  return {};
}

}  // namespace tarry::core
