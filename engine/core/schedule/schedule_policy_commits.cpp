// How the SchedulePolicy keeps the store in step with its sends and its commits.

#include <algorithm>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {

bool SchedulePolicy::can_send(const SendId& send_id) {
  const Partition& partition = partitions_.at(send_id.partition);
  const PartitionSchedules::SendingSchedule& sending = partition.schedules.sending(send_id.offset);
  if (route_.settings().pins_target_partitions) {
    const bool has_fixed_target = sending.topic.empty()
                                      ? partition.target_counts.count_for(send_id.offset).has_value()
                                      : partition.unpinned_send.value_or(send_id.offset) == send_id.offset;
    if (!has_fixed_target) return false;
  }
  return !route_.queue_awaits_commit(*partition.assigned, *sending.outgoing);
}

void SchedulePolicy::prepare_send(Send& send) {
  Partition& partition = partitions_.at(send.id.partition);
  PartitionSchedules& schedules = partition.schedules;
  const PartitionSchedules::SendingSchedule& sending = schedules.sending(send.id.offset);
  if (!sending.unreadable) send.due = sending.original.entry.key.due;
  if (send.dead_letter_reason) {
    send.record = sending.original.record;
  } else if (sending.topic.empty()) {
    send.partition_count = partition.target_counts.count_for(send.id.offset);
  } else {
    send.topic = sending.topic;
    if (route_.settings().pins_target_partitions) partition.unpinned_send = send.id.offset;
  }
  if (!route_.transactional()) return;
  schedules.add_to_transaction(send.id.offset);
  transaction_has_sends_ = true;
}

WallTime SchedulePolicy::on_send_result(const SendId& send_id, Disposition disposition, Now now) {
  Partition& partition = partitions_.at(send_id.partition);
  AssignedPartition& assigned = *partition.assigned;
  const PartitionSchedules::SendingSchedule& sending = partition.schedules.sending(send_id.offset);
  const WallTime due = sending.original.entry.key.due;
  // A record is dropped only after its transaction has failed.
  const bool committed =
      partition.schedules.remove_from_transaction(send_id.offset) && disposition != Disposition::dropped;
  if (partition.unpinned_send == send_id.offset) {
    partition.unpinned_send.reset();
    route_.recheck(assigned, all_offsets);
  }
  if (!is_final(disposition)) {
    if (sending.cancelled) withdraw(partition, send_id.offset);
    return due;
  }
  if (!committed) {
    route_.mark_dirty(assigned);
    if (disposition != Disposition::delivered && !sending.unreadable) {
      route_.hold_queue_until_commit(assigned, *sending.outgoing);
    }
  }
  partition.schedules.finish(send_id.offset, committed);
  advance_partition(partition, now);
  return due;
}

// A transaction with sends must write all its partitions' new schedules. If that would be too much, they are
// first written in transactions of their own.
bool SchedulePolicy::needs_commit_without_sends() const {
  if (transaction_has_sends_ || (!store_writes_go_first_ && !commit_size_limit_.is_reduced())) return false;
  return std::ranges::any_of(partitions_, [this](const auto& each) {
    const Partition& partition = each.second;
    const std::size_t max_bytes = store_writes_go_first_ ? 0 : max_write_bytes_per_partition();
    return partition.assigned->is_dirty() && partition.schedules.pending_writes().record_bytes() > max_bytes;
  });
}

bool SchedulePolicy::fill_commit(PartitionId id, Commit& commit, Now now) {
  Partition& partition = partitions_.at(id);
  const std::size_t earlier_writes = commit.writes.size();
  const bool complete = partition.schedules.begin_commit(commit.writes, partition.store_assignment,
                                                         max_write_bytes_per_partition());
  for (const StoreWrite& write : std::span{commit.writes}.subspan(earlier_writes)) {
    if (write.record) committing_bytes_ += memory_footprint(*write.record);
  }
  count_probe(Probe::commit_split, !complete);
  Checkpoint& checkpoint = partition.committing = partition.committed;
  if (complete) checkpoint.offset = partition.next_to_fetch;
  if (checkpoint.skipped_schedules && checkpoint.offset >= checkpoint.skipped_schedules->end)
    checkpoint.skipped_schedules.reset();
  TARRY_ASSERT(checkpoint.offset >= partition.committed.offset || partition.was_truncated);

  // A revoking partition has missed the cancels that were found last, so it keeps its old scan positions. But
  // the settled count must be committed in any case.
  const ScanOffsets& scan_offsets = cancel_scan_.scan_offsets();
  const bool has_applied_all_cancels = complete && !partition.assigned->is_revoking();
  if (scan_offsets.settled_count != 0 && (has_applied_all_cancels || !checkpoint.scan_offsets)) {
    checkpoint.scan_offsets =
        has_applied_all_cancels ? scan_offsets : ScanOffsets{scan_offsets.settled_count};
  }
  checkpoint.target_counts = partition.target_counts.begin_commit({});
  last_commit_serial_ = std::max(last_commit_serial_ + 1, now.wall.time_since_epoch().count());
  checkpoint.store_partition = {partition.store_assignment.store_partition, last_commit_serial_};
  commit.checkpoints[id] = checkpoint;
  return complete;
}

void SchedulePolicy::on_commit_result(const CommitFinished& result, std::span<const PartitionId> partitions) {
  const bool stored = result.outcome == CommitOutcome::stored;
  for (const PartitionId id : partitions) {
    Partition& partition = partitions_.at(id);
    if (stored) {
      partition.schedules.on_committed(result.store_offsets);
      if (partition.committed.target_counts != partition.committing.target_counts) {
        partition.target_counts.on_committed();
        route_.recheck(*partition.assigned, all_offsets);
      }
      partition.committed = partition.committing;
    } else {
      partition.schedules.on_commit_failed();
    }
  }
  commit_size_limit_.on_commit_result(std::exchange(committing_bytes_, 0), stored, result.headroom);
  store_writes_go_first_ = std::exchange(transaction_has_sends_, false) && !stored;
  if (needs_commit_without_sends()) route_.commit_soon();
  needs_advance_ = true;
}

}  // namespace tarry::core
