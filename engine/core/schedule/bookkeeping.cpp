// How a Scheduler keeps the store in step with its sends and its intake.

#include <algorithm>
#include <utility>

#include "engine/core/probe.hpp"
#include "engine/core/schedule/scheduler.hpp"

namespace tarry::core {

bool Scheduler::lets_pass(Tenure& tenure, Offset offset) {
  return !lane_is_held(tenure, *partitions_.at(tenure.id()).shard.firing(offset).outgoing);
}

bool Scheduler::holds_sends() const {
  if (sent_ || (!writes_first_ && write_limit_ == policy().hold_bytes)) return false;
  return std::ranges::any_of(partitions_, [this](const auto& each) {
    const Partition& partition = each.second;
    return partition.tenure->uncommitted &&
           partition.shard.debts().record_bytes() > (writes_first_ ? 0 : write_room());
  });
}

void Scheduler::prepare(Tenure& tenure, Send& send) {
  Shard& shard = partitions_.at(tenure.id()).shard;
  const Shard::Firing& firing = shard.firing(send.ticket.offset);
  if (send.given_up) {
    send.record = firing.held.record;
  } else {
    send.topic = firing.topic;
  }
  if (!transactional()) return;
  shard.stage(send.ticket.offset);
  sent_ = true;
}

WallTime Scheduler::conclude(Tenure& tenure, Offset offset, Fate fate, Now now) {
  Partition& partition = partitions_.at(tenure.id());
  const Shard::Firing& firing = partition.shard.firing(offset);
  const WallTime due = firing.held.entry.rank.due;
  const bool committed = partition.shard.unstage(offset) && fate != Fate::dropped;
  if (!is_final(fate)) return due;
  if (!committed) {
    note_progress(tenure);
    if (fate != Fate::delivered && !firing.defective) hold_lane(tenure, *firing.outgoing);
  }
  partition.shard.finish(offset, committed);
  tend(partition, now);
  return due;
}

bool Scheduler::describe(Tenure& tenure, Commit& commit, Now now) {
  Partition& partition = partitions_.at(tenure.id());
  const bool whole = partition.shard.offer(commit.writes, partition.holding, write_room());
  count(Probe::commit_split, !whole);
  Checkpoint& checkpoint = partition.offered = partition.stored;
  if (whole) checkpoint.offset = partition.unread;
  // One that is leaving has missed the latest sightings. But the first count must be on record at all events.
  const bool up_to_date = whole && !tenure.leaving;
  if (watch_.bookmarks().since != 0 && (up_to_date || !checkpoint.bookmarks))
    checkpoint.bookmarks = up_to_date ? watch_.bookmarks() : Bookmarks{watch_.bookmarks().since};
  serial_ = std::max(serial_ + 1, now.wall.time_since_epoch().count());
  checkpoint.shelf = {partition.holding.shelf, serial_};
  commit.checkpoints[tenure.id()] = checkpoint;
  return whole;
}

void Scheduler::committed(Tenure& tenure, bool stored, std::span<const Offset> places) {
  Partition& partition = partitions_.at(tenure.id());
  if (stored) {
    partition.shard.pay(places);
    partition.stored = partition.offered;
  } else {
    partition.shard.take_back();
  }
}

void Scheduler::commit_ended(bool stored) {
  const std::size_t most = policy().hold_bytes;
  const std::size_t least = std::min(most / 16, std::size_t{256} << 10U);
  write_limit_ = stored ? std::min(4 * write_limit_, most) : std::max(write_limit_ / 2, least);
  writes_first_ = std::exchange(sent_, false) && !stored;
  if (holds_sends()) hurry_commit();
  stirred_ = true;
}

}  // namespace tarry::core
