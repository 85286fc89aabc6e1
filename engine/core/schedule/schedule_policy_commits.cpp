// How a SchedulePolicy keeps the store in step with its sends and its intake.

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"
#include "engine/core/schedule/schedule_policy.hpp"

namespace tarry::core {

bool SchedulePolicy::lets_pass(AssignedPartition& assigned, Offset offset) {
  return !lane_is_held(assigned, *partitions_.at(assigned.id()).shard.firing(offset).outgoing);
}

bool SchedulePolicy::holds_sends() const {
  if (sent_ || (!writes_first_ && write_limit_ == policy().hold_bytes)) return false;
  return std::ranges::any_of(partitions_, [this](const auto& each) {
    const Partition& partition = each.second;
    return partition.assigned->uncommitted &&
           partition.shard.debts().record_bytes() > (writes_first_ ? 0 : write_room());
  });
}

void SchedulePolicy::prepare(AssignedPartition& assigned, Send& send) {
  PartitionSchedules& shard = partitions_.at(assigned.id()).shard;
  const PartitionSchedules::Firing& firing = shard.firing(send.id.offset);
  if (send.given_up) {
    send.record = firing.held.record;
  } else {
    send.topic = firing.topic;
  }
  if (!transactional()) return;
  shard.stage(send.id.offset);
  sent_ = true;
}

WallTime SchedulePolicy::conclude(AssignedPartition& assigned, Offset offset, Disposition disposition,
                                  Now now) {
  Partition& partition = partitions_.at(assigned.id());
  const PartitionSchedules::Firing& firing = partition.shard.firing(offset);
  const WallTime due = firing.held.entry.schedule_key.due;
  const bool committed = partition.shard.unstage(offset) && disposition != Disposition::dropped;
  if (!is_final(disposition)) return due;
  if (!committed) {
    note_progress(assigned);
    if (disposition != Disposition::delivered && !firing.defective) hold_lane(assigned, *firing.outgoing);
  }
  partition.shard.finish(offset, committed);
  tend(partition, now);
  return due;
}

bool SchedulePolicy::describe(AssignedPartition& assigned, Commit& commit, Now now) {
  Partition& partition = partitions_.at(assigned.id());
  const bool whole = partition.shard.offer(commit.writes, partition.store_assignment, write_room());
  count_probe(Probe::commit_split, !whole);
  Checkpoint& checkpoint = partition.offered = partition.stored;
  if (whole) checkpoint.offset = partition.unread;
  // One that is leaving has missed the latest sightings. But the first count must be on record at all events.
  const bool up_to_date = whole && !assigned.leaving;
  if (watch_.scan_offsets().since != 0 && (up_to_date || !checkpoint.scan_offsets))
    checkpoint.scan_offsets = up_to_date ? watch_.scan_offsets() : ScanOffsets{watch_.scan_offsets().since};
  serial_ = std::max(serial_ + 1, now.wall.time_since_epoch().count());
  checkpoint.store_partition = {partition.store_assignment.store_partition, serial_};
  commit.checkpoints[assigned.id()] = checkpoint;
  return whole;
}

void SchedulePolicy::committed(AssignedPartition& assigned, bool stored,
                               std::span<const Offset> store_offsets) {
  Partition& partition = partitions_.at(assigned.id());
  if (stored) {
    partition.shard.pay(store_offsets);
    partition.stored = partition.offered;
  } else {
    partition.shard.take_back();
  }
}

void SchedulePolicy::commit_ended(bool stored) {
  const std::size_t most = policy().hold_bytes;
  const std::size_t least = std::min(most / 16, std::size_t{256} << 10U);
  write_limit_ = stored ? std::min(4 * write_limit_, most) : std::max(write_limit_ / 2, least);
  writes_first_ = std::exchange(sent_, false) && !stored;
  if (holds_sends()) hurry_commit();
  stirred_ = true;
}

}  // namespace tarry::core
