#include "engine/core/conductor.hpp"

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"
#include "engine/core/retry.hpp"

namespace tarry::core {

Conclusion Conductor::finished(const Result& result, Now now) {
  const Ticket& ticket = result.ticket;
  const bool awaited = leavers_calling();
  const Fate fate = dispatcher_.report(result, now);
  if (awaited && hand_over_) {
    hand_over_->recall_at = now.steady + policy_.recall_after;
    hand_over_->give_up_at = now.steady + policy_.give_up_after;
  }
  if (fate == Fate::forgotten) {
    count(tenures_.contains(ticket.partition) ? Probe::result_after_regaining : Probe::result_after_release);
    return {fate};
  }
  Tenure& tenure = tenures_.at(ticket.partition);
  if (tenure.lingering || (!is_final(fate) && fate != Fate::resent && has_limit(policy_.dispatch.retry)))
    note_progress(tenure);
  return {fate, conclude(tenure, ticket.offset, fate, now)};
}

void Conductor::commit_finished(CommitOutcome outcome, Now now, std::span<const Offset> places) {
  count(Probe::commit_refused, outcome == CommitOutcome::failed || outcome == CommitOutcome::expelled);
  const bool stored = outcome == CommitOutcome::stored;
  committing_ = false;
  for (auto& [id, tenure] : tenures_) {
    if (!std::exchange(tenure.committing, false)) continue;
    committed(tenure, stored, places);
    if (!stored) {
      note_progress(tenure);
    } else if (std::erase_if(tenure.giving_up, [](const auto& lane) { return lane.second; }) > 0) {
      dispatcher_.reconsider(tenure.stream, all_offsets);
    }
  }
  commit_ended(stored);
  batching_.conclude(stored);
  if (!stored) {
    // A transaction's sink sets its own pace, and one poison record should cost the others no more than it
    // must.
    const bool soon = transactional() || outcome == CommitOutcome::put_off;
    routine_commit_at_ = commit_retry_at_ =
        now.steady + (soon ? std::chrono::milliseconds{5} : policy_.commit_interval);
  }
  if (outcome == CommitOutcome::expelled && hand_over_) {
    hand_over_ = {.recall_at = now.steady, .give_up_at = now.steady, .extensions_left = 0, .expelled = true};
  }
}

std::optional<Action> Conductor::next_action(Now now) {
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
  return next_errand(now);
}

std::optional<Duration> Conductor::time_to_next_action(Now now) const {
  std::optional<Duration> soonest = time_to_errand(now);
  if (hand_over_) soonest = sooner(soonest, next_step_of(*hand_over_) - now.steady);
  if (may_commit()) soonest = sooner(soonest, commit_time() - now.steady);
  std::optional<Duration> send = may_send() ? dispatcher_.time_to_next(now) : std::nullopt;
  if (send && transactional()) send = std::max(*send, commit_retry_at_ - now.steady);
  return sooner(soonest, send);
}

Conductor::Tenure& Conductor::take(PartitionId id, std::map<Offset, Failures> failing) {
  const Dispatcher::StreamId stream{id, Epoch{++assignments_}};
  dispatcher_.open(stream, std::move(failing));
  return tenures_.emplace(id, Tenure{stream}).first->second;
}

void Conductor::note_progress(Tenure& tenure) {
  // Transactions leave nothing that must still be committed, and the group may go on without waiting for us.
  // A late commit would then undo the next owner's.
  if (!tenure.ready || (transactional() && tenure.leaving)) return;
  count(Probe::commit_held_for_join, commits_held_);
  any_uncommitted_ = tenure.uncommitted = true;
}

void Conductor::hold_lane(Tenure& tenure, const Record& given_up) {
  tenure.giving_up[dispatcher_.lane_of(given_up)] = false;
  hurry_commit();
}

bool Conductor::lane_is_held(const Tenure& tenure, const Record& record) const {
  return !tenure.giving_up.empty() && tenure.giving_up.contains(dispatcher_.lane_of(record));
}

void Conductor::set_paused(Tenure& tenure, bool paused) {
  if (std::exchange(tenure.paused, paused) == paused) return;
  count(Probe::buffer_full, paused);
  urge(paused ? Action{Pause{tenure.id()}} : Action{Resume{tenure.id()}});
}

// It needs no deadline of its own, since the caller never sleeps for long.
void Conductor::renew_commits(Now now) {
  if (std::exchange(renew_at_, now.steady + policy_.renewal_interval) == SteadyTime{}) return;
  for (auto& [id, tenure] : tenures_) {
    if (!tenure.leaving) note_progress(tenure);
  }
}

void Conductor::recount_uncommitted() {
  any_uncommitted_ = std::ranges::any_of(tenures_, [](const auto& p) { return p.second.uncommitted; });
}

bool Conductor::may_send() const {
  if (transactional()) return !committing_ && !commits_held_ && !batching_.full() && !holds_sends();
  // A hand-over that needed a recall was slow, and the group may have gone on without us. The join will tell.
  return !recalled_ || !commits_held_;
}

SteadyTime Conductor::commit_time() const {
  const bool awaited = hand_over_ && leavers_drained();
  return awaited ? commit_retry_at_ : std::max(commit_retry_at_, routine_commit_at_);
}

Commit Conductor::start_commit(Now now) {
  Commit commit;
  any_uncommitted_ = false;
  for (auto& [id, tenure] : tenures_) {
    tenure.committing = std::exchange(tenure.uncommitted, false);
    if (!tenure.committing) continue;
    const bool whole = describe(tenure, commit, now);
    if (!whole) any_uncommitted_ = tenure.uncommitted = true;
    for (auto& [lane, carried] : tenure.giving_up) carried = whole;
    Checkpoint& checkpoint = commit.checkpoints.at(id);
    tenure.lingering = is_draining(tenure);
    if (tenure.lingering) checkpoint.lingering = ++lingerings_;
    if (!has_limit(policy_.dispatch.retry)) continue;
    const std::map<Offset, Failures>& failing = dispatcher_.failing(tenure.stream);
    checkpoint.failing.insert(failing.lower_bound(lowest_unfinished(checkpoint)), failing.end());
  }
  batching_.close();
  committing_ = true;
  routine_commit_at_ = any_uncommitted_ ? now.steady : now.steady + commit_gap();
  return commit;
}

std::optional<Send> Conductor::start_send(Now now) {
  if (!may_send() || (transactional() && now.steady < commit_retry_at_)) return std::nullopt;
  const Dispatcher::Gate gate = [this](const Ticket& ticket) {
    return lets_pass(tenures_.at(ticket.partition), ticket.offset);
  };
  std::optional<Send> send = batching_.wants_trial() ? dispatcher_.next_trial(gate) : std::nullopt;
  if (!send) send = dispatcher_.next(now, gate);
  if (!send && batching_.empty()) send = dispatcher_.next_trial(gate);
  if (!send) return std::nullopt;

  recalled_ = false;
  Tenure& tenure = tenures_.at(send->ticket.partition);
  prepare(tenure, *send);
  if (transactional()) {
    batching_.add(*send);
    note_progress(tenure);
  }
  return send;
}

}  // namespace tarry::core
