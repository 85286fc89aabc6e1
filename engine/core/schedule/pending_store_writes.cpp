#include "engine/core/schedule/pending_store_writes.hpp"

#include <utility>

namespace tarry::core {

void PendingStoreWrites::owe(const ScheduleEntry& entry, std::shared_ptr<const Record> record) {
  // A record that is read again must not be erased by the tombstone of its first reading.
  const bool was_stored =
      obsolete_.erase(entry.schedule_key) + offered_tombstones_.erase(entry.schedule_key) > 0;
  if (unsaved_.try_emplace(entry.schedule_key, Unsaved{entry, std::move(record), was_stored}).second)
    record_bytes_ += entry.size;
}

void PendingStoreWrites::strike(const ScheduleKey& schedule_key) {
  if (may_be_stored(schedule_key)) obsolete_.insert(schedule_key);
  waive(schedule_key);
}

void PendingStoreWrites::waive(const ScheduleKey& schedule_key) {
  if (const auto node = unsaved_.extract(schedule_key)) record_bytes_ -= node.mapped().entry.size;
}

bool PendingStoreWrites::offer(std::vector<StoreWrite>& writes, const StoreAssignment& store_assignment,
                               std::size_t room, const std::set<ScheduleKey>& ending) {
  first_write_ = writes.size();
  offered_records_.clear();
  for (std::size_t taken = 0; auto& [schedule_key, unsaved] : unsaved_) {
    if (ending.contains(schedule_key)) continue;
    if (taken > room && ending.empty()) return false;
    taken += unsaved.entry.size;
    unsaved.may_be_stored = true;
    offered_records_.push_back(schedule_key);
    writes.push_back({store_assignment.store_partition, store_assignment.partition, schedule_key,
                      unsaved.entry.name, unsaved.record});
  }
  offered_tombstones_ = std::exchange(obsolete_, {});
  for (const ScheduleKey& schedule_key : offered_tombstones_)
    writes.push_back({store_assignment.store_partition, store_assignment.partition, schedule_key});
  for (const ScheduleKey& schedule_key : ending) {
    if (may_be_stored(schedule_key))
      writes.push_back({store_assignment.store_partition, store_assignment.partition, schedule_key});
  }
  return true;
}

void PendingStoreWrites::pay(std::span<const Offset> store_offsets, ScheduleIndex& index) {
  for (std::size_t write = first_write_; const ScheduleKey& schedule_key : offered_records_) {
    index.set_place(schedule_key, store_offsets[write++]);
    waive(schedule_key);
  }
  offered_tombstones_.clear();
}

std::shared_ptr<const Record> PendingStoreWrites::record_of(const ScheduleKey& schedule_key) const {
  const auto found = unsaved_.find(schedule_key);
  return found == unsaved_.end() ? nullptr : found->second.record;
}

bool PendingStoreWrites::may_be_stored(const ScheduleKey& schedule_key) const {
  const auto found = unsaved_.find(schedule_key);
  return found == unsaved_.end() || found->second.may_be_stored;
}

}  // namespace tarry::core
