// How a SchedulePolicy takes records in and fires them.

#include "engine/core/schedule/schedule_policy.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/probe.hpp"

namespace tarry::core {

SchedulePolicy::SchedulePolicy(const RouteSettings& policy, formats::HeaderFormat header_format,
                               Duration grace)
    : RouteStateMachine{policy},
      header_format_{std::move(header_format)},
      cadence_{grace, policy.fence.recount_interval},
      watch_{policy.fence.settle},
      write_limit_{policy.hold_bytes} {}

void SchedulePolicy::assigned(PartitionId id, const std::optional<Checkpoint>& start) {
  Checkpoint stored = start.value_or(Checkpoint{});
  AssignedPartition& assigned = take(id, std::move(stored.failing));
  assigned.ready = false;
  const StoreAssignment store_assignment{id, assigned.stream.second,
                                         stored.store_partition.value_or(StorePartition{}).partition};
  partitions_.emplace(id, Partition{.assigned = &assigned,
                                    .store_assignment = store_assignment,
                                    .stored = {.offset = stored.offset, .scan_offsets = stored.scan_offsets},
                                    .unread = stored.offset});
  unrestored_.store_assignments.push_back(store_assignment);
  watch_.adopt(stored.scan_offsets);
  cadence_.want_routine();
}

void SchedulePolicy::restored(Restored restored, Now now) {
  Partition* partition = holder_of(restored.store_assignment);
  if (partition == nullptr) return;
  count_probe(Probe::schedule_restored, restored.index.size() > 0);
  partition->shard = PartitionSchedules{std::move(restored.index)};
  partition->assigned->ready = true;
  partition->early_bytes = 0;
  for (const FoundCancel& found_cancel : watch_.kept()) apply(*partition, found_cancel);
  for (Record& record : std::exchange(partition->early, {})) admit(*partition, std::move(record), now);
  note_progress(*partition->assigned);
  stirred_ = true;
}

void SchedulePolicy::fetched(PartitionId id, Record record, Offset /*log_end*/, Now now) {
  Partition* partition = staying(id);
  if (partition == nullptr || record.offset < partition->unread) return;
  partition->unread = record.offset + 1;
  if (partition->assigned->ready) {
    admit(*partition, std::move(record), now);
  } else {
    partition->early_bytes += memory_footprint(record);
    partition->early.push_back(std::move(record));
  }
  note_progress(*partition->assigned);
  tend(*partition, now);
}

std::optional<Offset> SchedulePolicy::rewound(PartitionId id, Offset to) {
  Partition* partition = staying(id);
  if (partition == nullptr) return std::nullopt;
  partition->unread = to;
  return to;
}

void SchedulePolicy::caught_up(PartitionId id, Offset end) {
  Partition* partition = staying(id);
  if (partition == nullptr || end <= partition->unread) return;
  partition->unread = end;
  note_progress(*partition->assigned);
  stirred_ = true;
}

void SchedulePolicy::loaded(Loaded loaded) {
  Partition* partition = holder_of(loaded.store_assignment);
  const bool missing = !loaded.record;
  if (partition == nullptr || !partition->shard.loaded(loaded.schedule_key, std::move(loaded.record))) return;
  count_probe(Probe::schedule_loaded);
  if (missing)
    urge(ScheduleEvent{ScheduleEvent::Kind::missing,
                       partition->assigned->send_id(loaded.schedule_key.offset)});
  stirred_ = true;
}

void SchedulePolicy::sounded(const EndOffsetsResult& sounding, Now now) {
  const bool believed =
      sounding.partitions > 0 && !partitions_.empty() && watch_.sounded(sounding, cadence_.begun());
  cadence_.end(believed, now.steady);
  for (auto& [id, partition] : partitions_) {
    const auto end = sounding.ends.find(id);
    if (std::exchange(partition.sounding, false) && believed && end != sounding.ends.end())
      partition.pursuit.add(end->second, cadence_.begun());
  }
  stirred_ = true;
}

void SchedulePolicy::scan_result(const ScanResult& scan_result) {
  if (!watch_.scan_result(scan_result)) return;
  for (auto& [id, partition] : partitions_) {
    if (!partition.active()) continue;
    for (const FoundCancel& found_cancel : scan_result.found_cancels) apply(partition, found_cancel);
  }
  stirred_ = true;
}

std::vector<PartitionStatus> SchedulePolicy::standing() const {
  std::vector<PartitionStatus> all;
  all.reserve(partitions_.size());
  for (const auto& [id, partition] : partitions_) {
    const PartitionSchedules& shard = partition.shard;
    const Offset done = partition.stored.offset;
    all.push_back({id, done, done, std::nullopt,
                   shard.held_bytes() + partition.early_bytes + partition.debt(), shard.size()});
    if (const ScheduleEntry* head = shard.head(); head != nullptr && !partition.assigned->paused) {
      all.back().first = head->schedule_key.offset;
      all.back().due = head->schedule_key.due;
    }
  }
  return all;
}

void SchedulePolicy::advance(Now now) {
  if (!unrestored_.store_assignments.empty()) urge(BackgroundRequest{std::exchange(unrestored_, {})});
  if (std::exchange(stirred_, false) || (tend_at_ && now.wall >= *tend_at_)) {
    tend_at_.reset();
    cadence_.forget_wants();
    debt_ = 0;
    for (auto& [id, partition] : partitions_) debt_ += partition.counted_debt = partition.debt();
    for (auto& [id, partition] : partitions_) tend(partition, now);
    keep_watch(now);
  }
  if (std::optional<StartScan> order = watch_.take_order()) urge(BackgroundRequest{std::move(*order)});
}

std::optional<Action> SchedulePolicy::next_background_request(Now now) {
  const std::optional<Duration> wait = cadence_.time_to_begin(now);
  if (partitions_.empty() || !wait || *wait > Duration::zero()) return std::nullopt;
  const bool whole = cadence_.begin(now.steady) || watch_.is_up();
  ListEndOffsets sound{whole ? 0 : watch_.partitions(), {}};
  for (auto& [id, partition] : partitions_) {
    partition.sounding = true;
    sound.partitions.push_back(id);
  }
  return BackgroundRequest{std::move(sound)};
}

std::optional<Duration> SchedulePolicy::time_to_background_request(Now now) const {
  if (partitions_.empty()) return std::nullopt;
  std::optional<Duration> wait = cadence_.time_to_begin(now);
  if (tend_at_) wait = sooner(wait, *tend_at_ - now.wall);
  if (full_since_ && !takes_records(now)) wait = sooner(wait, *full_since_ + longest_hold - now.steady);
  return wait;
}

void SchedulePolicy::forgotten(PartitionId id) {
  partitions_.erase(id);
  if (partitions_.empty()) watch_.reset();
  stirred_ = true;
}

// One that is leaving takes in nothing more, so that its last commit comes to an end.
SchedulePolicy::Partition* SchedulePolicy::staying(PartitionId id) {
  const auto found = partitions_.find(id);
  return found == partitions_.end() || found->second.assigned->leaving ? nullptr : &found->second;
}

SchedulePolicy::Partition* SchedulePolicy::holder_of(const StoreAssignment& store_assignment) {
  Partition* partition = staying(store_assignment.partition);
  return partition != nullptr && partition->store_assignment.assignment == store_assignment.assignment
             ? partition
             : nullptr;
}

void SchedulePolicy::admit(Partition& partition, Record record, Now now) {
  const formats::ScheduleRequest reading = header_format_.read(record);
  const ScheduleEntry entry{.schedule_key = {reading.due, record.offset, timestamp_of(record)},
                            .name = reading.name,
                            .size = static_cast<std::uint32_t>(memory_footprint(record))};
  if (entry.name != no_cancel_key) {
    const bool superseded =
        !reading.cancels && watch_.has_superseded(entry, partition.store_assignment.partition);
    for (const ScheduleKey& schedule_key : partition.shard.named(entry.name)) {
      if (schedule_key != entry.schedule_key || superseded) cancel(partition, schedule_key);
    }
    if (superseded) {
      count_probe(Probe::cancel_before_record);
      urge(ScheduleEvent{ScheduleEvent::Kind::cancelled, partition.assigned->send_id(record.offset)});
      return;
    }
  }
  if (!reading.cancels)
    partition.shard.add(entry, std::make_shared<const Record>(std::move(record)), now.wall, held_budget());
}

void SchedulePolicy::apply(Partition& partition, const FoundCancel& found_cancel) {
  for (const ScheduleKey& schedule_key : partition.shard.named(found_cancel.name)) {
    if (!supersedes(found_cancel, partition.store_assignment.partition, schedule_key.timestamp)) continue;
    count_probe(Probe::cancel_from_elsewhere);
    cancel(partition, schedule_key);
  }
}

void SchedulePolicy::cancel(Partition& partition, const ScheduleKey& schedule_key) {
  partition.shard.remove(schedule_key);
  dispatcher().pardon(partition.assigned->stream, schedule_key.offset);
  note_progress(*partition.assigned);
  urge(ScheduleEvent{ScheduleEvent::Kind::cancelled, partition.assigned->send_id(schedule_key.offset)});
}

void SchedulePolicy::tend(Partition& partition, Now now) {
  AssignedPartition& assigned = *partition.assigned;
  if (assigned.leaving) return;
  if (assigned.ready) {
    partition.pursuit.advance([&](Offset end) { return partition.unread >= end; });
    fire_due(partition, now);
    if (const auto time = partition.shard.next_change(now.wall))
      tend_at_ = std::min(tend_at_.value_or(*time), *time);
    if (const auto due = partition.shard.first_due_after(cadence_.covered(now))) cadence_.want_for(*due);
    const std::int32_t since = watch_.scan_offsets().since;
    if (!assigned.committing && since != 0 &&
        partition.stored.scan_offsets.value_or(ScanOffsets{}).since != since)
      note_progress(assigned);
  }
  regulate(partition, now);
}

void SchedulePolicy::regulate(Partition& partition, Now now) {
  const std::size_t budget = debt_budget() * partitions_.size();
  debt_ += partition.debt() - std::exchange(partition.counted_debt, partition.debt());
  if (debt_ > budget / 2) hurry_commit();
  full_since_ = debt_ < budget ? std::nullopt : std::optional{full_since_.value_or(now.steady)};
  const bool stays_full = full_since_ && takes_records(now) && partition.debt() > 0;
  set_paused(*partition.assigned, stays_full || partition.early_bytes >= debt_budget());
}

void SchedulePolicy::fire_due(Partition& partition, Now now) {
  PartitionSchedules& shard = partition.shard;
  std::optional<SteadyTime> vouched = partition.pursuit.vouched();
  if (watch_.is_up()) vouched = std::min(vouched, watch_.vouched());
  for (;;) {
    if (std::vector<ScheduleEntry> cold = shard.warm_up(now.wall, held_budget()); !cold.empty())
      urge(BackgroundRequest{Load{partition.store_assignment, std::move(cold)}});
    // While the store cannot be told what has ended, a crash would repeat ever more.
    if (!vouched || shard.debts().tombstone_bytes() >= debt_budget()) return;
    std::optional<PartitionSchedules::Held> due =
        shard.next(std::min(now.wall, cadence_.covered_by(*vouched, now)), held_budget());
    if (!due) return;
    fire(partition, std::move(*due), now);
  }
}

// It is read afresh, since the route may have been changed while it was in the store.
void SchedulePolicy::fire(Partition& partition, PartitionSchedules::Held held, Now now) {
  PartitionSchedules& shard = partition.shard;
  AssignedPartition& assigned = *partition.assigned;
  const ScheduleEntry entry = held.entry;
  const SendId send_id = assigned.send_id(entry.schedule_key.offset);
  formats::ScheduleRequest reading = header_format_.read(*held.record);
  if (reading.cancels && entry.schedule_key.due != Timestamp{})
    reading.parse_error = "it was stored under another `schedule`";
  const bool defective = !reading.parse_error.empty();
  if (!defective && (reading.cancels || reading.due != entry.schedule_key.due)) {
    readmit(partition, std::move(held), reading, now);
    return;
  }
  if (defective) urge(ScheduleEvent{ScheduleEvent::Kind::unreadable, send_id, reading.parse_error});
  if (const GiveUp remedy = policy().dispatch.on_give_up; defective && remedy == GiveUp::block) {
    shard.park(entry);
  } else if (defective && remedy == GiveUp::drop) {
    shard.remove(entry.schedule_key);
    note_progress(assigned);
  } else {
    const bool as_it_came = defective || !header_format_.rewrite;
    auto outgoing =
        as_it_came ? held.record : std::make_shared<const Record>(header_format_.rewrite(*held.record));
    shard.fire({std::move(held), outgoing, std::move(reading.topic), defective});
    dispatcher().add(send_id, std::move(outgoing), entry.schedule_key.due, reading.parse_error);
  }
}

// Those that were unreadable rank first and by offset, so all are read again before any of them fires.
void SchedulePolicy::readmit(Partition& partition, PartitionSchedules::Held held,
                             const formats::ScheduleRequest& reading, Now now) {
  ScheduleEntry& entry = held.entry;
  partition.shard.remove(entry.schedule_key);
  note_progress(*partition.assigned);
  entry.schedule_key.due = reading.due;
  entry.name = reading.name;
  if (entry.name != no_cancel_key) {
    for (const ScheduleKey& schedule_key : partition.shard.named(entry.name)) {
      if (schedule_key.offset < entry.schedule_key.offset) cancel(partition, schedule_key);
    }
  }
  if (!reading.cancels) partition.shard.add(entry, std::move(held.record), now.wall, held_budget());
}

void SchedulePolicy::keep_watch(Now now) {
  if (!watch_.is_up()) return;
  std::optional<SteadyTime> vouched = now.steady;
  for (const auto& [id, partition] : partitions_) {
    if (!partition.assigned->leaving) vouched = std::min(vouched, partition.pursuit.vouched());
  }
  if (vouched) watch_.intake_passed(*vouched, now.steady);
  if (!watch_.settled()) return;
  std::size_t elders = 0;
  for (auto& [id, partition] : partitions_) {
    if (std::exchange(partition.marked_on_scan_id, watch_.scan_id()) != watch_.scan_id())
      partition.shard.mark_elders(partition.unread);
    elders += partition.shard.elders();
  }
  if (elders > 0) return;
  watch_.stand_down();
  stirred_ = true;
}

}  // namespace tarry::core
