#include "engine/core/schedule/pending_store_writes.hpp"

#include <utility>

#include "engine/base/assert.hpp"

namespace tarry::core {

void PendingStoreWrites::put(const ScheduleEntry& entry, RecordPtr record) {
  // If a record is read for a second time, the tombstone from its first reading must not erase it.
  const bool was_stored = tombstones_.erase(entry.key) + committing_tombstones_.erase(entry.key) > 0;
  if (new_schedules_.try_emplace(entry.key, NewSchedule{entry, std::move(record), was_stored}).second) {
    record_bytes_ += entry.size;
  }
}

void PendingStoreWrites::erase(const ScheduleKey& key) {
  if (may_be_stored(key)) tombstones_.insert(key);
  forget(key);
}

void PendingStoreWrites::forget(const ScheduleKey& key) {
  if (const auto node = new_schedules_.extract(key)) {
    TARRY_ASSERT(node.mapped().entry.size <= record_bytes_);
    record_bytes_ -= node.mapped().entry.size;
  }
}

bool PendingStoreWrites::begin_commit(std::vector<StoreWrite>& writes, const StoreAssignment& assignment,
                                      std::size_t max_bytes, const std::set<ScheduleKey>& ending) {
  TARRY_ASSERT(committing_tombstones_.empty());
  first_write_index_ = writes.size();
  committing_schedules_.clear();
  for (std::size_t bytes = 0; auto& [key, schedule] : new_schedules_) {
    if (ending.contains(key)) continue;
    if (bytes > max_bytes && ending.empty()) return false;
    bytes += schedule.entry.size;
    schedule.may_be_stored = true;
    committing_schedules_.push_back(key);
    writes.push_back(
        {assignment.store_partition, assignment.partition, key, schedule.entry.cancel_key, schedule.record});
  }
  const auto add_tombstone = [&](const ScheduleKey& key) {
    writes.push_back({assignment.store_partition, assignment.partition, key});
  };
  committing_tombstones_ = std::exchange(tombstones_, {});
  for (const ScheduleKey& key : committing_tombstones_) add_tombstone(key);
  for (const ScheduleKey& key : ending) {
    if (may_be_stored(key)) add_tombstone(key);
  }
  return true;
}

void PendingStoreWrites::on_committed(std::span<const Offset> store_offsets,
                                      std::initializer_list<ScheduleIndex*> indexes) {
  TARRY_ASSERT(committing_schedules_.empty() ||
               first_write_index_ + committing_schedules_.size() <= store_offsets.size());
  for (std::size_t write = first_write_index_; const ScheduleKey& key : committing_schedules_) {
    for (ScheduleIndex* index : indexes) index->set_store_offset(key, store_offsets[write]);
    ++write;
    forget(key);
  }
  committing_tombstones_.clear();
}

RecordPtr PendingStoreWrites::record_of(const ScheduleKey& key) const {
  const auto found = new_schedules_.find(key);
  return found == new_schedules_.end() ? nullptr : found->second.record;
}

std::size_t PendingStoreWrites::check_invariants() const {
  std::size_t bytes = 0;
  for (const auto& [key, schedule] : new_schedules_) {
    TARRY_ASSERT(!tombstones_.contains(key));
    bytes += schedule.entry.size;
  }
  TARRY_ASSERT(bytes == record_bytes_);
  return new_schedules_.size();
}

bool PendingStoreWrites::may_be_stored(const ScheduleKey& key) const {
  const auto found = new_schedules_.find(key);
  return found == new_schedules_.end() || found->second.may_be_stored;
}

}  // namespace tarry::core
