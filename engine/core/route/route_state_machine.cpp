#include "engine/core/route/route_state_machine.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/dispatch/retry.hpp"

namespace tarry::core {

SendDisposition RouteStateMachine::finished(const Result& result, Now now) {
  const SendId& send_id = result.send_id;
  const bool awaited = leavers_calling();
  const Disposition disposition = dispatcher_.report(result, now);
  if (awaited && hand_over_) {
    hand_over_->cancel_sends_at = now.steady + policy_.cancel_sends_after;
    hand_over_->give_up_at = now.steady + policy_.give_up_after;
  }
  if (disposition == Disposition::forgotten) {
    count_probe(assigned_partitions_.contains(send_id.partition) ? Probe::result_after_regaining
                                                                 : Probe::result_after_release);
    return {disposition};
  }
  AssignedPartition& assigned = assigned_partitions_.at(send_id.partition);
  if (assigned.drain_heartbeat ||
      (!is_final(disposition) && disposition != Disposition::resent && has_limit(policy_.dispatch.retry)))
    note_progress(assigned);
  return {disposition, conclude(assigned, send_id.offset, disposition, now)};
}

void RouteStateMachine::commit_finished(CommitOutcome outcome, Now now,
                                        std::span<const Offset> store_offsets) {
  count_probe(Probe::commit_refused, outcome == CommitOutcome::failed || outcome == CommitOutcome::expelled);
  const bool stored = outcome == CommitOutcome::stored;
  committing_ = false;
  for (auto& [id, assigned] : assigned_partitions_) {
    if (!std::exchange(assigned.committing, false)) continue;
    committed(assigned, stored, store_offsets);
    if (!stored) {
      note_progress(assigned);
    } else if (std::erase_if(assigned.giving_up, [](const auto& lane) { return lane.second; }) > 0) {
      dispatcher_.reconsider(assigned.stream, all_offsets);
    }
  }
  commit_ended(stored);
  batching_.conclude(stored);
  if (!stored) {
    // A transaction's sink sets its own pace, and one poison record should cost the others no more than it
    // must.
    const bool soon = transactional() || outcome == CommitOutcome::deferred;
    routine_commit_at_ = commit_retry_at_ =
        now.steady + (soon ? std::chrono::milliseconds{5} : policy_.commit_interval);
  }
  if (outcome == CommitOutcome::expelled && hand_over_) {
    hand_over_ = {
        .cancel_sends_at = now.steady, .give_up_at = now.steady, .extensions_left = 0, .expelled = true};
  }
}

std::optional<Action> RouteStateMachine::next_action(Now now) {
  advance(now);
  if (!urgent_.empty()) {
    Action action = std::move(urgent_.front());
    urgent_.pop_front();
    return action;
  }
  if (hand_over_) {
    if (auto action = advance_hand_over(*hand_over_, now)) return action;
  }
  if (auto send = start_send(now)) return send;
  if (now.steady >= renew_at_) renew_commits(now);
  if (!batching_.empty() || (may_commit() && now.steady >= commit_time())) return start_commit(now);
  return next_background_request(now);
}

std::optional<Duration> RouteStateMachine::time_to_next_action(Now now) const {
  std::optional<Duration> soonest = time_to_background_request(now);
  if (hand_over_) soonest = sooner(soonest, next_step_of(*hand_over_) - now.steady);
  if (may_commit()) soonest = sooner(soonest, commit_time() - now.steady);
  std::optional<Duration> send = may_send() ? dispatcher_.time_to_next(now) : std::nullopt;
  if (send && transactional()) send = std::max(*send, commit_retry_at_ - now.steady);
  return sooner(soonest, send);
}

RouteStateMachine::AssignedPartition& RouteStateMachine::take(PartitionId id,
                                                              std::map<Offset, Failures> failing) {
  const Dispatcher::AssignmentKey stream{id, AssignmentId{++assignments_}};
  dispatcher_.open(stream, std::move(failing));
  return assigned_partitions_.emplace(id, AssignedPartition{stream}).first->second;
}

void RouteStateMachine::note_progress(AssignedPartition& assigned) {
  // Transactions leave nothing that must still be committed, and the group may go on without waiting for us.
  // A late commit would then undo the next owner's.
  if (!assigned.ready || (transactional() && assigned.leaving)) return;
  count_probe(Probe::commit_held_for_join, commits_held_);
  any_uncommitted_ = assigned.uncommitted = true;
}

void RouteStateMachine::hold_lane(AssignedPartition& assigned, const Record& given_up) {
  assigned.giving_up[dispatcher_.lane_of(given_up)] = false;
  hurry_commit();
}

bool RouteStateMachine::lane_is_held(const AssignedPartition& assigned, const Record& record) const {
  return !assigned.giving_up.empty() && assigned.giving_up.contains(dispatcher_.lane_of(record));
}

void RouteStateMachine::set_paused(AssignedPartition& assigned, bool paused) {
  if (std::exchange(assigned.paused, paused) == paused) return;
  count_probe(Probe::buffer_full, paused);
  urge(paused ? Action{Pause{assigned.id()}} : Action{Resume{assigned.id()}});
}

// It needs no deadline of its own, since the caller never sleeps for long.
void RouteStateMachine::renew_commits(Now now) {
  if (std::exchange(renew_at_, now.steady + policy_.renewal_interval) == SteadyTime{}) return;
  for (auto& [id, assigned] : assigned_partitions_) {
    if (!assigned.leaving) note_progress(assigned);
  }
}

void RouteStateMachine::recount_uncommitted() {
  any_uncommitted_ =
      std::ranges::any_of(assigned_partitions_, [](const auto& p) { return p.second.uncommitted; });
}

bool RouteStateMachine::may_send() const {
  if (transactional()) return !committing_ && !commits_held_ && !batching_.full() && !holds_sends();
  // A hand-over that needed a recall was slow, and the group may have gone on without us. The join will tell.
  return !sends_cancelled_ || !commits_held_;
}

SteadyTime RouteStateMachine::commit_time() const {
  const bool awaited = hand_over_ && leavers_drained();
  return awaited ? commit_retry_at_ : std::max(commit_retry_at_, routine_commit_at_);
}

Commit RouteStateMachine::start_commit(Now now) {
  Commit commit;
  any_uncommitted_ = false;
  for (auto& [id, assigned] : assigned_partitions_) {
    assigned.committing = std::exchange(assigned.uncommitted, false);
    if (!assigned.committing) continue;
    const bool whole = describe(assigned, commit, now);
    if (!whole) any_uncommitted_ = assigned.uncommitted = true;
    for (auto& [lane, carried] : assigned.giving_up) carried = whole;
    Checkpoint& checkpoint = commit.checkpoints.at(id);
    assigned.drain_heartbeat = is_draining(assigned);
    if (assigned.drain_heartbeat) checkpoint.drain_heartbeat = ++drain_heartbeats_;
    if (!has_limit(policy_.dispatch.retry)) continue;
    const std::map<Offset, Failures>& failing = dispatcher_.failing(assigned.stream);
    checkpoint.failing.insert(failing.lower_bound(lowest_unfinished(checkpoint)), failing.end());
  }
  batching_.close();
  committing_ = true;
  routine_commit_at_ = any_uncommitted_ ? now.steady : now.steady + commit_gap();
  return commit;
}

std::optional<Send> RouteStateMachine::start_send(Now now) {
  if (!may_send() || (transactional() && now.steady < commit_retry_at_)) return std::nullopt;
  const Dispatcher::Gate gate = [this](const SendId& send_id) {
    return lets_pass(assigned_partitions_.at(send_id.partition), send_id.offset);
  };
  std::optional<Send> send = batching_.wants_trial() ? dispatcher_.next_trial(gate) : std::nullopt;
  if (!send) send = dispatcher_.next(now, gate);
  if (!send && batching_.empty()) send = dispatcher_.next_trial(gate);
  if (!send) return std::nullopt;

  sends_cancelled_ = false;
  AssignedPartition& assigned = assigned_partitions_.at(send->id.partition);
  prepare(assigned, *send);
  if (transactional()) {
    batching_.add(*send);
    note_progress(assigned);
  }
  return send;
}

}  // namespace tarry::core
