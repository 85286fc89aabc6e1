// How the RouteStateMachine takes events, and chooses its sends and commits.

#include "engine/core/route/route_state_machine.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/overloaded.hpp"
#include "engine/base/probe.hpp"
#include "engine/base/probe_hooks.hpp"
#include "engine/core/delay/fixed_delay_policy.hpp"
#include "engine/core/dispatch/retry.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {
namespace {

// Without a retry limit, only `tarry status` needs to know of failures.
constexpr Duration failure_commit_interval = std::chrono::seconds{2};
constexpr Duration unanswered_search_interval = std::chrono::seconds{2};

// A route sends nothing while a transaction commits, and a sleeping thread may wake a little late.
Duration rate_slack(const RouteSettings& settings) {
  return std::chrono::milliseconds{settings.dispatch.transactional ? 250 : 10};
}

std::unique_ptr<DelayPolicy> make_delay_policy(const PolicyContext& context) {
  const std::optional<ScheduleSettings>& schedule = context.settings().schedule;
  if (schedule) return std::make_unique<SchedulePolicy>(context, *schedule);
  return std::make_unique<FixedDelayPolicy>(context);
}

}  // namespace

RouteStateMachine::RouteStateMachine(RouteSettings settings)
    : settings_{std::move(settings)},
      records_{settings_.memory_budget / 8},
      dispatcher_{settings_.dispatch},
      commits_{settings_},
      rate_{settings_.rate, rate_slack(settings_)},
      commands_{settings_.reads_commands},
      policy_{make_delay_policy(PolicyContext{{&settings_, &partitions_, &dispatcher_, &commits_,
                                               &poll_backoff_, &records_, &urgent_actions_}})} {}

void RouteStateMachine::handle(Event&& event, Now now) {
  std::visit(Overloaded{
                 [&](const PartitionsAssigned& assigned) {
                   Event count = TargetPartitionsCounted{assigned.target_partitions};
                   policy_->handle(count, now);
                   for (const auto& [id, checkpoint] : assigned.checkpoints) assign(id, checkpoint, now);
                 },
                 [&](const PartitionsRevoked& revoked) {
                   on_revoked(revoked.partitions, now);
                   if (revoked.has_rejoined) on_join_started(now);
                 },
                 [&](const PartitionsLost& lost) {
                   for (const PartitionId id : lost.partitions) on_lost(id);
                 },
                 [&](const PartitionsReassigned& reassigned) { on_reassigned(reassigned, now); },
                 [&](const JoinStarted&) { on_join_started(now); },
                 [&](const RebalanceStatus& status) { on_rebalance_status(status, now); },
                 [&](const StopRequested&) { on_stop_requested(now); },
                 [&](const OrderingReset&) { dispatcher_.on_ordering_reset(); },
                 [&](const CommitFinished& result) { on_commit_finished(result, now); },
                 [&](const LogTruncated& truncated) { on_log_truncated(truncated, now); },
                 [&](const CommandsRead& read) { on_commands_read(read, now); },
                 [&](const auto& /*for_the_policy*/) { policy_->handle(event, now); },
             },
             std::as_const(event));
  if (probe_hooks.check_invariants) check_invariants();
}

SendDisposition RouteStateMachine::handle(const SendResult& result, Now now) {
  const SendId& send_id = result.send_id;
  if (revocation_ && revocation_awaits_call()) revocation_->restart_timeouts(now.steady);
  SendDisposition outcome{dispatcher_.on_result(result, now)};
  if (outcome.disposition == Disposition::ignored) {
    count_probe(partitions_.contains(send_id.partition) ? Probe::result_after_reassign
                                                        : Probe::result_after_unassign);
  } else {
    AssignedPartition& partition = partitions_.at(send_id.partition);
    TARRY_ASSERT(partition.key.second == send_id.assignment);
    // The next owner goes on counting towards the retry limit, so failures are progress too.
    const bool failed = !is_final(outcome.disposition) && outcome.disposition != Disposition::resent;
    if (failed && (has_limit(settings_.dispatch.retry) || now.steady >= partition.next_failure_commit_at)) {
      partition.next_failure_commit_at = now.steady + failure_commit_interval;
      commits_.mark_dirty(partition);
    }
    if (partition.first_in_flight && partition.first_in_flight->offset == send_id.offset) {
      partition.first_in_flight.reset();
      if (std::exchange(partition.has_unanswered_send, false)) commits_.mark_dirty(partition);
    }
    if (partition.last_commit_had_drain_heartbeat || is_paused()) commits_.mark_dirty(partition);
    if (outcome.disposition == Disposition::retried)
      outcome.failures = dispatcher_.failing(partition.key).at(send_id.offset).count;
    outcome.due = policy_->on_send_result(send_id, outcome.disposition, now);
  }
  if (probe_hooks.check_invariants) check_invariants();
  return outcome;
}

std::optional<Action> RouteStateMachine::next_action(Now now) {
  policy_->advance(now);
  if (!urgent_actions_.empty()) return take_urgent_action();
  if (const std::optional<ReadCommands> request = commands_.take_request()) return request;
  if (recall_at_ && now.steady >= *recall_at_) {
    recall_at_.reset();
    if (must_recall_sends())
      return settings_.dispatch.concurrency ? CancelSends{.only_dead_letters = true} : cancel_sends();
  }
  if (now.steady >= next_unanswered_search_at_) find_unanswered_sends(now);
  if (revocation_) {
    if (std::optional<Action> action = advance_revocation(*revocation_, now)) return action;
  }
  if (std::optional<Send> send = start_send(now)) {
    if (!send->skipped) return send;
    finish_skip(*send, now);
    return take_urgent_action();
  }
  if (commits_.take_renewal(now.steady)) {
    for (auto& [id, partition] : partitions_) {
      if (!partition.is_revoking()) commits_.mark_dirty(partition);
    }
  }
  if (!transaction_.empty() || (commits_.wants_commit() && now.steady >= next_commit_at())) {
    return start_commit(now);
  }
  return policy_->next_request(now);
}

Action RouteStateMachine::take_urgent_action() {
  Action action = std::move(urgent_actions_.front());
  urgent_actions_.pop_front();
  if (const auto* event = std::get_if<CommandEvent>(&action)) note_effect(*event);
  return action;
}

// A call or a transaction ends by itself, and its failure is then known. This needs no timer, as it only
// informs an operator.
void RouteStateMachine::find_unanswered_sends(Now now) {
  next_unanswered_search_at_ = now.steady + unanswered_search_interval;
  if (settings_.dispatch.concurrency || transactional()) return;
  for (auto& [id, partition] : partitions_) {
    if (!partition.first_in_flight) {
      if (const std::optional<Offset> first = dispatcher_.first_in_flight(partition.key))
        partition.first_in_flight = {*first, now.wall};
    } else if (!partition.is_revoking() && !std::exchange(partition.has_unanswered_send, true)) {
      commits_.mark_dirty(partition);
    }
  }
}

std::optional<Duration> RouteStateMachine::time_to_next_action(Now now) const {
  std::optional<Duration> wait = sooner(policy_->time_to_next_work(now), poll_backoff_.time_left(now.steady));
  if (revocation_) wait = sooner(wait, next_deadline(*revocation_) - now.steady);
  if (commits_.wants_commit()) wait = sooner(wait, next_commit_at() - now.steady);
  std::optional<Duration> time_to_send = can_send() ? dispatcher_.time_to_next(now) : std::nullopt;
  if (time_to_send) time_to_send = std::max(*time_to_send, next_send_at() - now.steady);
  if (recall_at_) wait = sooner(wait, *recall_at_ - now.steady);
  return sooner(wait, time_to_send);
}

std::vector<PartitionStatus> RouteStateMachine::status() const {
  std::vector<PartitionStatus> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_)
    all.emplace_back(policy_->status(id)).blocked_records += dispatcher_.count_blocked(partition.key);
  return all;
}

void RouteStateMachine::assign(PartitionId id, const std::optional<Checkpoint>& checkpoint, Now now) {
  const AssignmentKey key{id, AssignmentId{++last_assignment_id_}};
  const auto [partition, is_new] = partitions_.try_emplace(id, AssignedPartition{key});
  TARRY_ASSERT(is_new);
  dispatcher_.add_partition(key, checkpoint ? checkpoint->failing : std::map<Offset, Failures>{});
  if (checkpoint) commits_.on_assigned(*checkpoint);
  policy_->add_partition(partition->second, checkpoint);
  if (checkpoint) {
    partition->second.commands = checkpoint->commands;
    partition->second.effective_command = checkpoint->effective_command;
  }
  apply_commands(partition->second, now);
}

void RouteStateMachine::on_log_truncated(LogTruncated truncated, Now now) {
  const auto found = partitions_.find(truncated.partition);
  if (found == partitions_.end() || found->second.is_revoking()) return;
  if (settings_.schedule) {
    Event event = truncated;
    policy_->handle(event, now);  // What was read earlier is safe in the store.
  } else {
    // The buffered records' offsets may now belong to other records, so the partition is read again.
    truncated.offset = std::min(truncated.offset, policy_->status(truncated.partition).needed_from);
    on_lost(truncated.partition);
    assign(truncated.partition, Checkpoint{truncated.offset}, now);
  }
  urgent_actions_.emplace_back(Seek{truncated.partition, truncated.offset});
}

bool RouteStateMachine::can_send() const {
  if (!commands_.allows_sending()) return false;
  if (transactional()) {
    return !commits_.commit_in_flight() && !commits_.rebalancing() && !transaction_.full() &&
           !policy_->needs_commit_without_sends();
  }
  // The group may have gone on without this instance. So sending waits until the rebalance shows which
  // partitions it still owns.
  return !abandoned_since_last_send_ || !commits_.rebalancing();
}

SteadyTime RouteStateMachine::next_send_at() const {
  return transactional() ? std::max(rate_.next_at(), commits_.retry_at()) : rate_.next_at();
}

std::optional<Send> RouteStateMachine::start_send(Now now) {
  if (!can_send() || now.steady < next_send_at()) return std::nullopt;
  const Dispatcher::Gate gate = [this](const SendId& send_id) { return policy_->can_send(send_id); };
  std::optional<Send> send = transactional() ? next_for_transaction(now, gate) : dispatcher_.next(now, gate);
  if (!send || send->skipped) return send;

  if (!send->dead_letter_reason) rate_.on_send(now.steady);
  cancelled_since_last_send_ = abandoned_since_last_send_ = false;
  AssignedPartition& partition = partitions_.at(send->id.partition);
  TARRY_ASSERT(partition.state == PartitionState::active);
  policy_->prepare_send(*send);
  if (transactional()) {
    transaction_.add(*send);
    commits_.mark_dirty(partition);
  }
  return send;
}

std::optional<Send> RouteStateMachine::next_for_transaction(Now now, const Dispatcher::Gate& gate) {
  const auto next_of = [&](SendKind kind) {
    if (kind == SendKind::ordinary) return dispatcher_.next(now, gate);
    return kind == SendKind::isolated ? dispatcher_.next_isolated(gate) : dispatcher_.next_dead_letter(gate);
  };
  if (!transaction_.empty()) return next_of(transaction_.kind());
  // Two rounds, because the dispatcher finds the other kinds while it looks for an ordinary send.
  constexpr int kinds = 3;
  for (int turn = 1; turn <= 2 * kinds; ++turn) {
    const auto kind = static_cast<SendKind>((static_cast<int>(transaction_.kind()) + turn) % kinds);
    if (std::optional<Send> send = next_of(kind)) return send;
  }
  return std::nullopt;
}

SteadyTime RouteStateMachine::next_commit_at() const {
  const bool revocation_awaits_commit = revocation_ && !any_draining();
  return revocation_awaits_commit ? commits_.retry_at() : commits_.routine_commit_at();
}

Commit RouteStateMachine::start_commit(Now now) {
  Commit commit{.checkpoints = {}, .metadata_limit = commits_.metadata_limit()};
  // If the last commit had no room for some partitions, they go first.
  auto each = partitions_.lower_bound(first_left_out_.value_or(PartitionId{}));
  first_left_out_.reset();
  for (std::size_t left = partitions_.size(); left > 0; --left) {
    if (each == partitions_.end()) each = partitions_.begin();
    AssignedPartition& partition = (each++)->second;
    if (!partition.is_dirty()) continue;
    const bool has_sends = transactional() && dispatcher_.sends_in_flight(partition.key) > 0;
    if (has_sends || transaction_.has_room_for_store_partition()) {
      add_to_commit(partition, commit, now);
    } else if (!first_left_out_) {
      first_left_out_ = partition.id();
    }
  }
  transaction_.begin_commit();
  commits_.on_commit_started(commit, now.steady);
  return commit;
}

void RouteStateMachine::add_to_commit(AssignedPartition& partition, Commit& commit, Now now) {
  commits_.add_to_commit(partition);
  commit.write_by = std::min(commit.write_by, partition.restored_elsewhere_at.value_or(SteadyTime::max()));
  const std::size_t earlier_writes = commit.writes.size();
  const bool complete = policy_->fill_commit(partition.id(), commit, now);
  if (commit.writes.size() > earlier_writes) transaction_.add_store_partition();
  if (!complete) commits_.mark_dirty(partition);
  for (auto& [queue, included] : partition.queues_awaiting_commit) included = complete;

  Checkpoint& checkpoint = commit.checkpoints.at(partition.id());
  const Offset unfinished_from = lowest_unfinished(checkpoint);
  // Only a transaction may commit past a record whose result is not in yet.
  TARRY_ASSERT(transactional() ||
               dispatcher_.first_in_flight(partition.key).value_or(unfinished_from) >= unfinished_from);
  partition.last_commit_had_drain_heartbeat = is_draining(partition);
  if (partition.last_commit_had_drain_heartbeat) checkpoint.drain_heartbeat = ++last_drain_heartbeat_;
  const std::map<Offset, Failures>& failing = dispatcher_.failing(partition.key);
  checkpoint.failing.insert(failing.lower_bound(unfinished_from), failing.end());
  if (complete) partition.commands = command_progress(partition, checkpoint);
  checkpoint.commands = partition.commands;
  checkpoint.effective_command = partition.effective_command;
  checkpoint.unanswered = partition.has_unanswered_send ? partition.first_in_flight : std::nullopt;
}

void RouteStateMachine::on_commit_finished(const CommitFinished& result, Now now) {
  const bool stored = result.outcome == CommitOutcome::stored;
  std::vector<PartitionId> committed;
  for (auto& [id, partition] : partitions_) {
    if (!partition.has_commit_in_flight()) continue;
    committed.push_back(id);
    commits_.remove_from_commit(partition, result.outcome);
    if (stored) on_checkpoint_stored(partition);
    const auto was_included = [](const auto& queue) { return queue.second; };
    if (stored && std::erase_if(partition.queues_awaiting_commit, was_included) > 0) {
      dispatcher_.recheck(partition.key, all_offsets);
    }
  }
  commits_.on_commit_finished(result.outcome, now.steady);
  policy_->on_commit_result(result, committed);
  transaction_.on_commit_result(stored, result.headroom);
  if (result.outcome == CommitOutcome::expelled && revocation_) revocation_->on_expelled(now.steady);
  drop_superseded_partitions(committed, result.outcome, now);
}

}  // namespace tarry::core
