#include "engine/core/delay/fixed_delay_policy.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/base/assert.hpp"
#include "engine/base/overloaded.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

// Long enough to fetch from every stuck partition, so that they do not cost a poll backoff each.
constexpr Duration target_is_slow_for = std::chrono::seconds{2};

}  // namespace

void FixedDelayPolicy::add_partition(AssignedPartition& assigned,
                                     const std::optional<Checkpoint>& checkpoint) {
  const Checkpoint committed = checkpoint.value_or(Checkpoint{});
  TargetPartitionCounts target_counts{
      route_.settings().pins_target_partitions ? committed.target_counts : std::vector<CountFromOffset>{},
      target_partitions_};
  // The first count is committed now. A record would otherwise have to wait for that, perhaps through a
  // rebalance.
  if (route_.settings().pins_target_partitions && target_counts.empty() && target_partitions_ > 0) {
    target_counts.update(target_partitions_, {});
    route_.mark_dirty(assigned);
    route_.commit_soon();
  }
  partitions_.try_emplace(assigned.id(),
                          Partition{.assigned = &assigned,
                                    .buffer = PartitionBuffer{checkpoint, route_.metadata_limit()},
                                    .target_counts = target_counts,
                                    .read_times = ReadTimes{committed.read_times},
                                    .committed_offset = committed.offset});
  gate_.on_assigned(checkpoint);
  const auto [settled, current] = gate_.counts();
  if (current > 0 && (committed.settled_count != settled || gate_.is_active())) route_.mark_dirty(assigned);
}

void FixedDelayPolicy::remove_partition(PartitionId id) {
  buffered_bytes_ -= partitions_.at(id).buffer.bytes();
  partitions_.erase(id);
  if (poll_backoff_for_ == id) end_poll_backoff();
}

void FixedDelayPolicy::handle(Event& event, Now now) {
  std::visit(Overloaded{
                 [&](RecordFetched& fetched) { on_fetched(fetched, now); },
                 [&](PositionAdvanced& advanced) { on_position_advanced(advanced); },
                 [&](SourceState& state) { on_source_state(std::move(state), now); },
                 [&](TargetPartitionsCounted& target) {
                   target_partitions_ = std::max(target_partitions_, target.partitions);
                 },
                 [](auto& /*not_for_this_policy*/) {},
             },
             event);
}

void FixedDelayPolicy::on_fetched(RecordFetched& fetched, Now now) {
  const auto found = partitions_.find(fetched.partition);
  if (found == partitions_.end()) return;
  Partition& partition = found->second;
  AssignedPartition& assigned = *partition.assigned;
  const SendId send_id = assigned.send_id(fetched.record->offset());
  PartitionBuffer::Entry* entry = partition.buffer.add(std::move(fetched.record));
  count_probe(Probe::finished_record_skipped, entry == nullptr);
  if (entry == nullptr) return;
  buffered_bytes_ += memory_footprint(*entry->record);
  if (partition.buffer.size() == 1) partition.non_empty_since = now.steady;

  if (route_.settings().pins_target_partitions &&
      partition.target_counts.update(target_partitions_, fetched.log_end)) {
    route_.mark_dirty(assigned);
    route_.commit_soon();  // Records cannot use the new count until it is committed.
  }
  set_due_time(partition, *entry, now.wall);
  entry->end_offsets = gate_.on_fetched(send_id, entry->record, now.steady, entry->due - now.wall);
  route_.enqueue(send_id, entry->record, entry->due);
  publish_expansion_progress(assigned);
  if (partition.buffer.bytes() >= route_.partition_budget()) on_buffer_full(partition, entry->due, now);
}

void FixedDelayPolicy::set_due_time(Partition& partition, PartitionBuffer::Entry& entry, WallTime now) {
  const std::optional<WallTime> read_earlier = partition.read_times.find(entry.offset);
  const WallTime first_read = read_earlier.value_or(now);
  const std::optional<WallTime> timestamp = trusted_timestamp(entry.record->timestamp(), first_read);
  entry.gives_due_time = timestamp.has_value();
  entry.due = timestamp.value_or(std::min(first_read, now)) + route_.settings().delay;
  if (timestamp || read_earlier) return;
  partition.read_times.add(entry.offset, now);
  route_.mark_dirty(*partition.assigned);
}

void FixedDelayPolicy::on_position_advanced(const PositionAdvanced& advanced) {
  const auto found = partitions_.find(advanced.partition);
  if (found == partitions_.end()) return;
  if (found->second.buffer.skip_to(advanced.position)) route_.mark_dirty(*found->second.assigned);
}

void FixedDelayPolicy::on_source_state(SourceState state, Now now) {
  const ExpansionGate::Counts before = gate_.counts();
  const std::optional<PartitionerSet> candidates_before = gate_.candidates();
  // An old commit that arrives late replaces a newer one. Other partitions would wait for the lost progress.
  for (auto& [id, partition] : partitions_) {
    const auto index = static_cast<std::size_t>(id);
    if (index >= state.checkpoints.size() || partition.assigned->has_commit_in_flight()) continue;
    const Checkpoint& stored = state.checkpoints[index];
    if (stored.offset != partition.committed_offset || stored.expansion != partition.committing_expansion)
      publish_expansion_progress(*partition.assigned);
  }
  if (auto misplaced = gate_.on_source_state(std::move(state), now.steady)) {
    route_.push_urgent(std::move(*misplaced));
  }
  // During an expansion, records in other partitions may be waiting for each commit.
  route_.set_commit_interval(route_.settings().commit_interval / (gate_.is_active() ? 4 : 1));
  for (auto& [id, partition] : partitions_) {
    if (gate_.counts() != before) route_.mark_dirty(*partition.assigned);
    if (gate_.candidates() != candidates_before) publish_expansion_progress(*partition.assigned);
    route_.recheck(*partition.assigned, {{}, partition.send_limit});
  }
}

void FixedDelayPolicy::on_buffer_full(Partition& partition, WallTime newest_due, Now now) {
  AssignedPartition& assigned = *partition.assigned;
  const bool backoff_did_not_help = poll_backoff_for_ == assigned.id();
  if (route_.poll_backoff().has_timed_out(now.steady))
    target_is_slow_until_ = now.steady + target_is_slow_for;
  end_poll_backoff();
  const bool is_draining = !backoff_did_not_help && newest_due <= now.wall && is_unhindered(partition, now);
  if (is_draining && has_memory_to_lend()) return count_probe(Probe::budget_borrowed);
  if (!is_draining || !is_worth_a_poll_backoff(partition)) return route_.set_paused(assigned, true);
  count_probe(Probe::poll_backoff);
  poll_backoff_for_ = assigned.id();
  route_.poll_backoff().start(now.steady);
}

bool FixedDelayPolicy::is_unhindered(const Partition& partition, Now now) const {
  const AssignedPartition& assigned = *partition.assigned;
  return !route_.settings().dispatch.concurrency && !assigned.paused && !assigned.is_revoking() &&
         !gate_.is_active() && !route_.has_failing_records(assigned) && !seems_stuck(partition, now);
}

// A Fetch response brings one partition's records after another's, and they can be many times its budget.
// Stopping at the budget would cost a round trip to the target, or a transaction, for each budget's worth.
bool FixedDelayPolicy::has_memory_to_lend() const {
  return buffered_bytes_ < route_.settings().memory_budget / (route_.transactional() ? 2 : 4);
}

// A poll backoff delays every partition. That pays only if much is on its way to the target.
bool FixedDelayPolicy::is_worth_a_poll_backoff(const Partition& partition) const {
  constexpr std::size_t many_records = 256;
  constexpr std::size_t many_bytes = std::size_t{4} << 20U;
  // The records for the next transaction are not in flight yet.
  const std::size_t on_their_way =
      route_.transactional() ? partition.buffer.size() : route_.sends_in_flight(*partition.assigned);
  return on_their_way >= many_records ||
         (buffered_bytes_ >= many_bytes && on_their_way >= partition.buffer.size() / 2);
}

// librdkafka retries a batch without reporting a failure, so only the wait of the oldest record shows it.
bool FixedDelayPolicy::seems_stuck(const Partition& partition, Now now) const {
  if (now.steady < partition.draining_until) return false;
  const WallTime due = partition.buffer.front().due;
  const Duration waited = std::min<Duration>(now.wall - due, now.steady - partition.non_empty_since);
  return waited >= PollBackoff::max_length || now.steady < target_is_slow_until_;
}

void FixedDelayPolicy::end_poll_backoff() {
  poll_backoff_for_.reset();
  route_.poll_backoff().end();
}

// A partition resumes at half its budget or at its last record, so that what is left covers the time that the
// fetch takes. But if all that is left waits behind failing records, it may never get down to half.
void FixedDelayPolicy::resume_if_drained(Partition& partition, Now now) {
  const PartitionBuffer& buffer = partition.buffer;
  AssignedPartition& assigned = *partition.assigned;
  if (!assigned.paused || assigned.is_revoking()) return;
  const std::size_t budget = route_.partition_budget();
  if (buffer.bytes() >= std::max<std::size_t>(budget, 1)) return;
  const auto is_stuck = [&] {
    return route_.has_failing_records(assigned) && route_.sends_in_flight(assigned) == 0 &&
           buffer.back().due <= now.wall;
  };
  if (buffer.bytes() <= budget / 2 || buffer.size() == 1 || is_stuck()) route_.set_paused(assigned, false);
}

bool FixedDelayPolicy::can_send(const SendId& send_id) {
  const Offset offset = send_id.offset;
  Partition& partition = partitions_.at(send_id.partition);
  AssignedPartition& assigned = *partition.assigned;
  PartitionBuffer& buffer = partition.buffer;
  if (offset >= partition.send_limit) {
    if (offset >= buffer.send_limit() && buffer.is_worth_recomputing()) buffer.recompute_send_limit();
    apply_send_limit(partition);
    if (offset >= partition.send_limit) {
      if (buffer.changed_since_recomputing())
        route_.mark_dirty(assigned);  // Each commit recomputes the limit.
      return false;
    }
  }
  if (route_.settings().pins_target_partitions && !partition.target_counts.count_for(offset)) return false;

  PartitionBuffer::Entry& entry = buffer.at(offset);
  if (route_.queue_awaits_commit(assigned, *entry.record)) return false;
  if (!entry.end_offsets) return true;
  if (gate_.allows(assigned.id(), *entry.record, *entry.end_offsets)) {
    entry.end_offsets.reset();
    return true;
  }
  if (!std::exchange(entry.gated, true)) {
    count_probe(Probe::record_gated, gate_.is_active());
    gate_.describe_soon();
    publish_expansion_progress(assigned);
  }
  return false;
}

void FixedDelayPolicy::prepare_send(Send& send) {
  Partition& partition = partitions_.at(send.id.partition);
  TARRY_ASSERT(send.id.offset < partition.send_limit);
  if (!send.dead_letter_reason) send.partition_count = partition.target_counts.count_for(send.id.offset);
  if (const PartitionBuffer::Entry& entry = partition.buffer.at(send.id.offset); entry.gives_due_time)
    send.due = std::chrono::floor<Timestamp::duration>(entry.due);
  if (route_.transactional()) partition.buffer.add_to_transaction(send.id.offset);
}

WallTime FixedDelayPolicy::on_send_result(const SendId& send_id, Disposition disposition, Now now) {
  Partition& partition = partitions_.at(send_id.partition);
  AssignedPartition& assigned = *partition.assigned;
  PartitionBuffer::Entry& entry = partition.buffer.at(send_id.offset);
  const WallTime due = entry.due;
  // A record is dropped only after its transaction has failed.
  const bool committed = std::exchange(entry.in_transaction, false) && disposition != Disposition::dropped;
  if (is_final(disposition)) {
    if (!committed) {
      route_.mark_dirty(assigned);
      if (disposition != Disposition::delivered) route_.hold_queue_until_commit(assigned, *entry.record);
    }
    if (send_id.offset == partition.buffer.first_unfinished()) {
      partition.draining_until = now.steady + PollBackoff::max_length;
    }
    buffered_bytes_ -= memory_footprint(*entry.record);
    route_.recycle(partition.buffer.finish(send_id.offset));
    apply_send_limit(partition);
  }
  if (poll_backoff_for_ == assigned.id() && partition.buffer.bytes() < route_.partition_budget())
    end_poll_backoff();
  if (poll_backoff_for_ && has_memory_to_lend()) end_poll_backoff();
  resume_if_drained(partition, now);
  return due;
}

bool FixedDelayPolicy::fill_commit(PartitionId id, Commit& commit, Now now) {
  Partition& partition = partitions_.at(id);
  partition.buffer.recompute_send_limit();
  apply_send_limit(partition);
  Checkpoint& checkpoint = commit.checkpoints[id] = partition.buffer.checkpoint();
  checkpoint.target_counts = partition.target_counts.begin_commit(checkpoint.offset);
  checkpoint.read_times = partition.read_times.begin_commit(
      checkpoint.offset, now.wall - route_.settings().delay, commit.metadata_limit.read_times());
  gate_.fill_checkpoint(checkpoint, id, partition.buffer, partition.assigned->paused, commit.metadata_limit);
  TARRY_ASSERT(checkpoint.offset >= partition.committed_offset);
  TARRY_ASSERT(!partition.buffer.passes_unfinished_record(checkpoint));
  partition.committing_offset = checkpoint.offset;
  partition.committing_expansion = checkpoint.expansion;
  return true;
}

void FixedDelayPolicy::on_commit_result(const CommitFinished& result,
                                        std::span<const PartitionId> partitions) {
  if (result.outcome == CommitOutcome::metadata_too_large) {
    for (auto& [id, partition] : partitions_) {
      partition.buffer.set_metadata_limit(route_.metadata_limit());
      partition.send_limit = std::min(partition.send_limit, partition.buffer.send_limit());
    }
  }
  if (result.outcome != CommitOutcome::stored) return;
  for (const PartitionId id : partitions) {
    Partition& partition = partitions_.at(id);
    partition.committed_offset = partition.committing_offset;
    partition.target_counts.on_committed();
    if (route_.settings().pins_target_partitions)
      route_.recheck(*partition.assigned, {{}, partition.send_limit});
  }
}

std::optional<Action> FixedDelayPolicy::next_request(Now now) {
  const std::optional<Duration> wait = time_to_next_work(now);
  if (!wait || *wait > Duration::zero()) return std::nullopt;
  return gate_.start_describe(now.steady);
}

std::optional<Duration> FixedDelayPolicy::time_to_next_work(Now now) const {
  const std::optional<SteadyTime> describe_at = gate_.next_describe_at();
  if (partitions_.empty() || !describe_at) return std::nullopt;
  return *describe_at - now.steady;
}

PartitionStatus FixedDelayPolicy::status(PartitionId id) const {
  const PartitionBuffer& buffer = partitions_.at(id).buffer;
  return {.partition = id,
          .needed_from = buffer.first_unfinished(),
          .next = buffer.first_unfinished(),
          .due = buffer.size() == 0 ? std::nullopt : std::optional{buffer.front().due},
          .buffered_bytes = buffer.bytes(),
          .dispatched_records = buffer.size()};
}

std::size_t FixedDelayPolicy::check_invariants() const {
  std::size_t bytes = 0;
  std::size_t records = 0;
  for (const auto& [id, partition] : partitions_) {
    partition.buffer.check_invariants();
    TARRY_ASSERT(partition.committed_offset <= partition.buffer.first_unfinished());
    TARRY_ASSERT(partition.send_limit <= partition.buffer.send_limit());
    bytes += partition.buffer.bytes();
    records += partition.buffer.size();
  }
  TARRY_ASSERT(bytes == buffered_bytes_);
  return records;
}

void FixedDelayPolicy::apply_send_limit(Partition& partition) {
  const Offset before = std::exchange(partition.send_limit, partition.buffer.send_limit());
  TARRY_ASSERT(before <= partition.send_limit);
  route_.recheck(*partition.assigned, {before, partition.send_limit});
}

void FixedDelayPolicy::publish_expansion_progress(AssignedPartition& assigned) {
  if (gate_.is_active() && !assigned.is_revoking()) route_.mark_dirty(assigned);
}

}  // namespace tarry::core
