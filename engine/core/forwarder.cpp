#include "engine/core/forwarder.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/core/probe.hpp"
#include "engine/core/retry.hpp"

namespace tarry::core {

void Forwarder::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  const Dispatcher::StreamId stream{id, Epoch{++assignments_}};
  const Checkpoint stored = start.value_or(Checkpoint{});
  Partition partition{
      .stream = stream,
      .backlog = Backlog{start},
      .placement = {policy_.pins_placement ? stored.layouts : std::vector<Layout>{}, target_partitions_},
  };
  Partition& added = partitions_.emplace(id, std::move(partition)).first->second;
  dispatcher_.open(stream, stored.failing);
  fence_.assigned(start);
  const auto [settled, present] = fence_.counts();
  if (present > 0 && (stored.settled != settled || fence_.is_up())) note_progress(added);
}

void Forwarder::fetched(PartitionId id, Record record, Offset log_end, Now now) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  Partition& partition = found->second;
  const Ticket ticket{id, partition.stream.second, record.offset};
  const WallTime due = believable_timestamp(record, now.wall).value_or(now.wall) + policy_.delay;
  Backlog::Entry* entry = partition.backlog.admit(std::move(record));
  count(Probe::inherited_record_skipped, entry == nullptr);
  if (entry == nullptr) return;

  if (policy_.pins_placement && partition.placement.follow(target_partitions_, log_end)) {
    note_progress(partition);
    routine_commit_at_ = now.steady;  // Records are waiting for it.
  }
  entry->due = due;
  entry->sample = fence_.sample_for(ticket, entry->record, now.steady);
  dispatcher_.add(ticket, entry->record, due);
  note_for_fence(partition);
  if (!partition.paused && partition.backlog.bytes() >= share()) {
    count(Probe::buffer_full);
    partition.paused = true;
    urgent_.emplace_back(Pause{id});
  }
}

std::optional<Offset> Forwarder::rewound(PartitionId id, Offset to) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end() || found->second.leaving) return std::nullopt;
  const Offset from = std::min(to, found->second.backlog.first_unfinished());
  lost(std::array{id});
  assigned(id, Checkpoint{from});
  return from;
}

void Forwarder::caught_up(PartitionId id, Offset end) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end() && found->second.backlog.skip_to(end)) note_progress(found->second);
}

Conclusion Forwarder::finished(const Result& result, Now now) {
  const Ticket& ticket = result.ticket;
  const bool awaited = leavers_calling();
  const Fate fate = dispatcher_.report(result, now);
  if (awaited && hand_over_) {
    hand_over_->recall_at = now.steady + policy_.recall_after;
    hand_over_->give_up_at = now.steady + policy_.give_up_after;
  }
  if (fate == Fate::forgotten) {
    count(partitions_.contains(ticket.partition) ? Probe::result_after_regaining
                                                 : Probe::result_after_release);
    return {fate};
  }
  Partition& partition = partitions_.at(ticket.partition);
  Backlog::Entry& entry = partition.backlog.at(ticket.offset);
  const Conclusion conclusion{fate, entry.due};
  const bool staged = std::exchange(entry.staged, false);
  if (!is_final(fate)) {
    if (fate != Fate::resent && has_limit(policy_.dispatch.retry)) note_progress(partition);
    consider_refill(partition, now);
    return conclusion;
  }
  if (!staged || fate == Fate::dropped) {
    note_progress(partition);
    if (fate != Fate::delivered) {
      partition.giving_up[dispatcher_.lane_of(*entry.record)] = false;
      routine_commit_at_ = now.steady;
    }
  }
  partition.backlog.finish(ticket.offset);
  extend_reach(partition);

  consider_refill(partition, now);
  return conclusion;
}

// Refilling at half leaves the other half to cover the time that the fetch takes. But if all that is left
// waits for records that keep failing, the half may never come.
void Forwarder::consider_refill(Partition& partition, Now now) {
  const Backlog& backlog = partition.backlog;
  if (!partition.paused || partition.leaving || backlog.bytes() >= std::max<std::size_t>(share(), 1)) return;
  if (backlog.bytes() > share() / 2 &&
      (dispatcher_.failing(partition.stream).empty() || dispatcher_.in_flight(partition.stream) > 0 ||
       backlog.unfinished().rbegin()->second.due > now.wall)) {
    return;
  }
  partition.paused = false;
  urgent_.emplace_back(Resume{partition.stream.first});
}

void Forwarder::surveyed(Census census, Now now) {
  const auto counts = fence_.counts();
  if (auto misplaced = fence_.surveyed(std::move(census), now.steady))
    urgent_.emplace_back(std::move(*misplaced));
  for (auto& [id, partition] : partitions_) {
    if (fence_.counts() != counts) note_progress(partition);
    dispatcher_.reconsider(partition.stream, {{}, partition.reach});
  }
}

void Forwarder::commit_finished(CommitOutcome outcome, Now now) {
  count(Probe::commit_refused, outcome == CommitOutcome::failed || outcome == CommitOutcome::expelled);
  committing_ = false;
  for (auto& [id, partition] : partitions_) {
    if (!std::exchange(partition.committing, false)) continue;
    if (outcome == CommitOutcome::stored) {
      confirm(partition);
    } else {
      note_progress(partition);
    }
  }
  batching_.conclude(outcome == CommitOutcome::stored);
  if (outcome != CommitOutcome::stored) {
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

std::optional<Action> Forwarder::next_action(Now now) {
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
  if (const auto time = survey_time(); time && now.steady >= *time) return fence_.start_survey(now.steady);
  return std::nullopt;
}

std::optional<Duration> Forwarder::time_to_next_action(Now now) const {
  std::optional<Duration> soonest;
  if (hand_over_ && !leavers_calling()) {
    soonest =
        (!recalled_ && !leavers_drained() ? hand_over_->recall_at : hand_over_->give_up_at) - now.steady;
  }
  if (may_commit()) soonest = sooner(soonest, commit_time() - now.steady);
  if (const auto time = survey_time()) soonest = sooner(soonest, *time - now.steady);
  std::optional<Duration> send = may_send() ? dispatcher_.time_to_next(now) : std::nullopt;
  if (send && transactional()) send = std::max(*send, commit_retry_at_ - now.steady);
  return sooner(soonest, send);
}

std::vector<Standing> Forwarder::standing() const {
  std::vector<Standing> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    const Backlog& backlog = partition.backlog;
    all.push_back({id, backlog.first_unfinished(), std::nullopt, backlog.bytes()});
    if (!backlog.unfinished().empty()) all.back().due = backlog.unfinished().begin()->second.due;
  }
  return all;
}

// It needs no deadline of its own, since the caller never sleeps for long.
void Forwarder::renew_commits(Now now) {
  if (std::exchange(renew_at_, now.steady + policy_.renewal_interval) == SteadyTime{}) return;
  for (auto& [id, partition] : partitions_) {
    if (!partition.leaving) note_progress(partition);
  }
}

bool Forwarder::lets_pass(const Ticket& ticket) {
  Partition& partition = partitions_.at(ticket.partition);
  Backlog& backlog = partition.backlog;
  if (ticket.offset >= partition.reach) {
    if (ticket.offset >= backlog.reach() && backlog.worth_measuring()) backlog.measure_reach();
    extend_reach(partition);
    if (ticket.offset >= partition.reach) {
      if (backlog.changed_since_measuring()) note_progress(partition);  // Each commit measures it.
      return false;
    }
  }
  if (policy_.pins_placement && !partition.placement.partitions_for(ticket.offset)) return false;

  Backlog::Entry& entry = backlog.at(ticket.offset);
  if (!partition.giving_up.empty() && partition.giving_up.contains(dispatcher_.lane_of(*entry.record)))
    return false;
  if (!entry.sample) return true;
  if (fence_.clears(ticket.partition, *entry.record, *entry.sample)) {
    entry.sample.reset();
    return true;
  }
  if (!std::exchange(entry.fenced, true)) {
    count(Probe::record_fenced, fence_.is_up());
    fence_.hurry();
    note_for_fence(partition);
  }
  return false;
}

void Forwarder::extend_reach(Partition& partition) {
  const Offset before = std::exchange(partition.reach, partition.backlog.reach());
  dispatcher_.reconsider(partition.stream, {before, partition.reach});
}

void Forwarder::confirm(Partition& partition) {
  partition.placement.commit_stored();
  const bool freed = std::erase_if(partition.giving_up, [](const auto& lane) { return lane.second; }) > 0;
  if (freed || policy_.pins_placement) dispatcher_.reconsider(partition.stream, {{}, partition.reach});
}

void Forwarder::recount_uncommitted() {
  any_uncommitted_ = std::ranges::any_of(partitions_, [](const auto& p) { return p.second.uncommitted; });
}

void Forwarder::note_progress(Partition& partition) {
  // Transactions leave nothing that must still be committed, and the group may go on without waiting for us.
  // A late commit would then undo the next owner's.
  if (transactional() && partition.leaving) return;
  count(Probe::commit_held_for_join, commits_held_);
  any_uncommitted_ = partition.uncommitted = true;
}

void Forwarder::note_for_fence(Partition& partition) {
  if (fence_.is_up() && !partition.leaving) note_progress(partition);
}

bool Forwarder::may_send() const {
  if (transactional()) return !committing_ && !commits_held_ && !batching_.full();
  // A hand-over that needed a recall was slow, and the group may have gone on without us. The join will tell.
  return !recalled_ || !commits_held_;
}

std::optional<SteadyTime> Forwarder::survey_time() const {
  return partitions_.empty() ? std::nullopt : fence_.survey_time();
}

SteadyTime Forwarder::commit_time() const {
  const bool awaited = hand_over_ && leavers_drained();
  return awaited ? commit_retry_at_ : std::max(commit_retry_at_, routine_commit_at_);
}

Commit Forwarder::start_commit(Now now) {
  Commit commit;
  for (auto& [id, partition] : partitions_) {
    partition.committing = std::exchange(partition.uncommitted, false);
    if (!partition.committing) continue;
    for (auto& [lane, carried] : partition.giving_up) carried = true;
    partition.backlog.measure_reach();
    extend_reach(partition);
    Checkpoint& checkpoint = commit.checkpoints[id] = partition.backlog.checkpoint();
    checkpoint.layouts = partition.placement.begin_commit(checkpoint.offset);
    fence_.annotate(checkpoint, id, partition.backlog, partition.paused);
    if (has_limit(policy_.dispatch.retry)) {
      const std::map<Offset, Failures>& failing = dispatcher_.failing(partition.stream);
      checkpoint.failing.insert(failing.lower_bound(checkpoint.offset), failing.end());
    }
  }
  batching_.close();
  any_uncommitted_ = false;
  committing_ = true;
  // Records in other partitions may be waiting to hear of it.
  routine_commit_at_ = now.steady + (policy_.commit_interval / (fence_.is_up() ? 4 : 1));
  return commit;
}

std::optional<Send> Forwarder::start_send(Now now) {
  if (!may_send() || (transactional() && now.steady < commit_retry_at_)) return std::nullopt;
  const Dispatcher::Gate gate = [this](const Ticket& ticket) { return lets_pass(ticket); };
  std::optional<Send> send = batching_.wants_trial() ? dispatcher_.next_trial(gate) : std::nullopt;
  if (!send) send = dispatcher_.next(now, gate);
  if (!send && batching_.empty()) send = dispatcher_.next_trial(gate);
  if (!send) return std::nullopt;

  recalled_ = false;
  Partition& partition = partitions_.at(send->ticket.partition);
  if (!send->given_up) send->partitions = partition.placement.partitions_for(send->ticket.offset);
  if (transactional()) {
    batching_.add(*send);
    partition.backlog.stage(send->ticket.offset);
    note_progress(partition);
  }
  return send;
}

}  // namespace tarry::core
