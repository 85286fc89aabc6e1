#include "engine/core/forwarder.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/core/probe.hpp"

namespace tarry::core {

void Forwarder::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  partitions_.emplace(
      id, Partition{.epoch = Epoch{++assignments_},
                    .backlog = {policy_.ordering, start},
                    .placement = {start && policy_.pins_placement ? start->layouts : std::vector<Layout>{},
                                  target_partitions_}});
}

void Forwarder::revoked(std::span<const PartitionId> ids, Now now) {
  for (const PartitionId id : ids) {
    const auto found = partitions_.find(id);
    if (found == partitions_.end()) continue;
    Partition& partition = found->second;
    count(Probe::revoke_with_sends_in_flight, partition.in_flight > 0);
    count(Probe::revoke_while_paused, partition.paused);
    count(Probe::revoke_during_hand_over, partition.leaving);
    partition.leaving = true;
  }
  timetable_.cancel_if([&](const Ticket& ticket) { return partitions_.at(ticket.partition).leaving; });
  if (!hand_over_) hand_over_ = {now.steady + policy_.recall_after, now.steady + policy_.give_up_after};
}

void Forwarder::stop(Now now) {
  for (auto& [id, partition] : partitions_) partition.leaving = true;
  revoked({}, now);
}

void Forwarder::lost(std::span<const PartitionId> ids) {
  for (const PartitionId id : ids) {
    count(Probe::assignment_lost);
    const auto node = partitions_.extract(id);
    if (node && node.mapped().in_flight > 0 && !recalled_) urgent_.emplace_back(start_recall());
  }
  forget_departed();
}

void Forwarder::fetched(PartitionId id, Record record, Offset log_end, Now now) {
  const auto found = partitions_.find(id);
  if (found == partitions_.end()) return;
  Partition& partition = found->second;
  const Ticket ticket{id, partition.epoch, record.offset};
  const WallTime due = record.timestamp.value_or(now.wall) + policy_.delay;
  const Backlog::Entry* entry = partition.backlog.admit(std::move(record), due);
  count(Probe::inherited_record_skipped, entry == nullptr);
  if (entry == nullptr) return;

  if (policy_.pins_placement && partition.placement.follow(target_partitions_, log_end)) {
    note_progress(partition);
    routine_commit_at_ = now.steady;  // Records are waiting for it.
  }
  schedule(partition, ticket);
  if (!partition.paused && partition.backlog.bytes() >= share()) {
    count(Probe::buffer_full);
    partition.paused = true;
    urgent_.emplace_back(Pause{id});
  }
}

void Forwarder::acknowledged(const Ticket& ticket) {
  --in_flight_;
  if (!halted_) backoff_ = policy_.retry.backoff;
  Partition* partition = owner_of(ticket);
  if (partition == nullptr) return;
  --partition->in_flight;
  partition->backlog.finish(ticket.offset);
  note_progress(*partition);

  // Refilling at half leaves the other half to cover the time that the fetch takes.
  if (partition->paused && !partition->leaving && partition->backlog.bytes() <= share() / 2) {
    partition->paused = false;
    urgent_.emplace_back(Resume{ticket.partition});
  }
}

void Forwarder::failed(const Ticket& ticket, Now now) {
  --in_flight_;
  if (!std::exchange(halted_, true)) {
    retry_at_ = now.steady + backoff_;
    backoff_ = std::min(backoff_ * 2, policy_.retry.max_backoff);
  }
  Partition* partition = owner_of(ticket);
  if (partition == nullptr) return;
  --partition->in_flight;
  count(Probe::send_retried, !partition->leaving);
  schedule(*partition, ticket);
}

void Forwarder::commit_finished(CommitOutcome outcome, Now now) {
  count(Probe::commit_refused, outcome != CommitOutcome::stored);
  committing_ = false;
  for (auto& [id, partition] : partitions_) {
    if (!std::exchange(partition.committing, false)) continue;
    if (outcome == CommitOutcome::stored) {
      partition.placement.commit_stored();
      for (const Ticket& ticket : std::exchange(partition.unplaced, {})) schedule(partition, ticket);
    } else {
      note_progress(partition);
    }
  }
  if (outcome != CommitOutcome::stored) commit_retry_at_ = now.steady + policy_.commit_interval;
  if (outcome == CommitOutcome::expelled && hand_over_) hand_over_ = {now.steady, now.steady, 0};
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
  if (may_commit() && now.steady >= commit_time()) return start_commit(now);
  if (may_send() && now.steady >= retry_at_ && now.wall >= timetable_.next().at) return start_send();
  return std::nullopt;
}

std::optional<Duration> Forwarder::time_to_next_action(Now now) const {
  std::optional<Duration> soonest;
  const auto consider = [&](Duration wait) { soonest = std::min(soonest.value_or(wait), wait); };
  if (hand_over_) {
    consider((!recalled_ && !leavers_drained() ? hand_over_->recall_at : hand_over_->give_up_at) -
             now.steady);
  }
  if (may_commit()) consider(commit_time() - now.steady);
  if (may_send()) consider(std::max(retry_at_ - now.steady, timetable_.next().at - now.wall));
  return soonest;
}

Forwarder::Partition* Forwarder::owner_of(const Ticket& ticket) {
  const auto found = partitions_.find(ticket.partition);
  if (found != partitions_.end() && found->second.epoch == ticket.epoch) return &found->second;
  count(found == partitions_.end() ? Probe::result_after_release : Probe::result_after_regaining);
  return nullptr;
}

void Forwarder::schedule(Partition& partition, const Ticket& ticket) {
  if (partition.leaving) return;
  if (policy_.pins_placement && !partition.placement.partitions_for(ticket.offset)) {
    partition.unplaced.push_back(ticket);
  } else {
    timetable_.add({partition.backlog.at(ticket.offset).leaves_at, ticket});
  }
}

void Forwarder::note_progress(Partition& partition) {
  count(Probe::commit_held_for_join, commits_held_);
  any_uncommitted_ = partition.uncommitted = true;
}

void Forwarder::forget_departed() {
  timetable_.cancel_if([&](const Ticket& ticket) { return !partitions_.contains(ticket.partition); });
  any_uncommitted_ = std::ranges::any_of(partitions_, [](const auto& p) { return p.second.uncommitted; });
}

bool Forwarder::may_send() const {
  // A hand-over that needed a recall was slow, and the group may have gone on without us. The join will tell.
  if (recalled_ && commits_held_) return false;
  return !timetable_.empty() && (!halted_ || in_flight_ == 0);
}

bool Forwarder::leavers_drained() const {
  return std::ranges::none_of(partitions_,
                              [](const auto& p) { return p.second.leaving && p.second.in_flight > 0; });
}

SteadyTime Forwarder::commit_time() const {
  const bool awaited = hand_over_ && leavers_drained();
  return awaited ? commit_retry_at_ : std::max(commit_retry_at_, routine_commit_at_);
}

std::optional<Action> Forwarder::advance_hand_over(HandOver& hand_over, Now now) {
  if (!recalled_ && now.steady >= hand_over.recall_at && !leavers_drained()) return start_recall();
  const bool clean = std::ranges::none_of(partitions_, [](const auto& p) {
    return p.second.leaving && (p.second.in_flight > 0 || p.second.uncommitted || p.second.committing);
  });
  if (now.steady >= hand_over.give_up_at && std::exchange(hand_over.rejoined, false) &&
      hand_over.extensions_left-- > 0) {
    hand_over.give_up_at = now.steady + policy_.give_up_after;
  }
  if (!clean && now.steady < hand_over.give_up_at) return std::nullopt;

  count(Probe::hand_over_abandoned, !clean);
  std::erase_if(partitions_, [](const auto& p) { return p.second.leaving; });
  forget_departed();
  hand_over_.reset();
  return Release{clean};
}

Recall Forwarder::start_recall() {
  count(Probe::sends_recalled);
  recalled_ = halted_ = true;
  return {};
}

Commit Forwarder::start_commit(Now now) {
  Commit commit;
  for (auto& [id, partition] : partitions_) {
    partition.committing = std::exchange(partition.uncommitted, false);
    if (!partition.committing) continue;
    Checkpoint& checkpoint = commit.checkpoints[id] = partition.backlog.checkpoint();
    checkpoint.layouts = partition.placement.begin_commit(checkpoint.offset);
  }
  any_uncommitted_ = false;
  committing_ = true;
  routine_commit_at_ = now.steady + policy_.commit_interval;
  return commit;
}

Send Forwarder::start_send() {
  halted_ = recalled_ = false;
  const Ticket ticket = timetable_.take();
  Partition& partition = partitions_.at(ticket.partition);
  ++partition.in_flight;
  ++in_flight_;
  return {ticket, partition.backlog.at(ticket.offset).record,
          partition.placement.partitions_for(ticket.offset)};
}

}  // namespace tarry::core
