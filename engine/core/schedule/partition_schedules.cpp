#include "engine/core/schedule/partition_schedules.hpp"

#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/checkpoint.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {

void PartitionSchedules::add(const ScheduleEntry& entry, RecordPtr record, WallTime now, std::size_t budget) {
  if (index_.find(entry.key) != nullptr) {
    count_probe(Probe::schedule_read_twice);
    return;
  }
  index_.put(entry);
  pending_writes_.put(entry, record);
  const bool precedes_a_loaded_one = !loaded_.empty() && entry.key < loaded_.rbegin()->first;
  const auto is_next_to_load = [&] {
    return entry.key.due <= now + load_horizon && first_not_loaded()->key == entry.key;
  };
  if (!precedes_a_loaded_one && !is_next_to_load()) return;
  mark_loaded(entry, std::move(record));
  while (bytes_in_memory() > budget && loaded_.size() > 1) unload(loaded_.rbegin()->first);
}

void PartitionSchedules::remove(const ScheduleKey& key) {
  remove_from_index(key);
  pending_writes_.erase(key);
}

std::vector<ScheduleKey> PartitionSchedules::with_cancel_key(const CancelKey& cancel_key) const {
  std::vector<ScheduleKey> keys = index_.with_cancel_key(cancel_key);
  for (const ScheduleKey& key : blocked_.with_cancel_key(cancel_key)) keys.push_back(key);
  for (auto each = cancellable_sending_.lower_bound({cancel_key, {}});
       each != cancellable_sending_.end() && each->first == cancel_key; ++each)
    keys.push_back(sending(each->second).original.entry.key);
  return keys;
}

// Loading starts only when half the budget is free and half the horizon has come, so that each read of the
// store gets many records.
std::vector<ScheduleEntry> PartitionSchedules::start_loading(WallTime now, std::size_t budget) {
  std::vector<ScheduleEntry> to_read;
  if (!loaded_.empty() && loaded_bytes_ * 2 + sending_bytes_ > budget) return to_read;
  const ScheduleEntry* entry = first_not_loaded();
  if (entry == nullptr || entry->key.due > now + (load_horizon / 2)) return to_read;
  for (; entry != nullptr && entry->key.due <= now + load_horizon; entry = index_.first_after(entry->key)) {
    if (!loaded_.empty() && bytes_in_memory() + entry->size > budget) break;
    RecordPtr record = pending_writes_.record_of(entry->key);
    if (!record) to_read.push_back(*entry);
    mark_loaded(*entry, std::move(record));
  }
  return to_read;
}

bool PartitionSchedules::on_loaded(const ScheduleKey& key, const RecordPtr& record) {
  bool was_expected = false;
  const auto fill = [&](LoadedSchedule& schedule) {
    if (schedule.record) return;
    schedule.record = record;
    was_expected = true;
  };
  if (const auto found = loaded_.find(key); found != loaded_.end()) fill(found->second);
  if (const auto found = expedited_.find(key); found != expedited_.end()) fill(found->second.schedule);
  if (was_expected && !record) remove_from_index(key);
  return was_expected;
}

std::optional<ScheduleEntry> PartitionSchedules::expedite(const ScheduleKey& key, WallTime now) {
  const ScheduleEntry* entry = is_blocked(key) ? blocked_.find(key) : index_.find(key);
  if (entry == nullptr || expedited_.contains(key)) return std::nullopt;
  const auto loaded = loaded_.find(key);
  const auto record = loaded != loaded_.end() ? loaded->second.record : pending_writes_.record_of(key);
  expedited_.emplace(key, ExpeditedSchedule{{*entry, record}, now});
  return record ? std::nullopt : std::optional{*entry};
}

bool PartitionSchedules::is_pending(const ScheduleKey& key) const {
  if (is_sending(key)) return !sending(key.offset).cancelled;
  return index_.find(key) != nullptr || is_blocked(key);
}

std::optional<PartitionSchedules::LoadedSchedule> PartitionSchedules::next_due(WallTime due_by,
                                                                               std::size_t budget) const {
  if (loaded_.empty() || (!sending_.empty() && sending_bytes_ >= budget)) return std::nullopt;
  const auto& [key, schedule] = *loaded_.begin();
  if (key.due > due_by || !schedule.record || is_offset_in_use(key.offset)) return std::nullopt;
  return schedule;
}

void PartitionSchedules::block(const ScheduleEntry& entry) {
  remove_from_index(entry.key);
  blocked_.put(entry);
}

void PartitionSchedules::start_sending(SendingSchedule schedule) {
  const ScheduleEntry entry = schedule.original.entry;
  remove_from_index(entry.key);
  sending_bytes_ += entry.size;
  const bool is_new = sending_.emplace(entry.key.offset, std::move(schedule)).second;
  TARRY_ASSERT(is_new);
  if (entry.cancel_key != no_cancel_key) cancellable_sending_.emplace(entry.cancel_key, entry.key.offset);
}

void PartitionSchedules::cancel_sending(Offset offset) {
  SendingSchedule& schedule = sending_.at(offset);
  schedule.cancelled = true;
  cancellable_sending_.erase({schedule.original.entry.cancel_key, offset});
  pending_writes_.erase(schedule.original.entry.key);
}

bool PartitionSchedules::has_cancelled_sending() const {
  return std::ranges::any_of(sending_, [](const auto& each) { return each.second.cancelled; });
}

void PartitionSchedules::finish(Offset offset, bool committed) {
  const ScheduleEntry entry = sending(offset).original.entry;
  TARRY_ASSERT(entry.size <= sending_bytes_);
  const bool has_tombstone = committed || sending(offset).cancelled;
  sending_.erase(offset);
  cancellable_sending_.erase({entry.cancel_key, offset});
  sending_bytes_ -= entry.size;
  if (has_tombstone) {
    pending_writes_.forget(entry.key);
  } else {
    pending_writes_.erase(entry.key);
  }
}

void PartitionSchedules::set_pre_expansion_end(Offset end) {
  index_.set_pre_expansion_end(end);
  blocked_.set_pre_expansion_end(end);
}

std::optional<WallTime> PartitionSchedules::next_work_at(WallTime now) const {
  std::optional<WallTime> soonest;
  if (!loaded_.empty() && loaded_.begin()->first.due > now) soonest = loaded_.begin()->first.due;
  if (const ScheduleEntry* entry = first_not_loaded()) {
    const WallTime load_at = entry->key.due - (load_horizon / 2);
    if (load_at > now) soonest = std::min(soonest.value_or(load_at), load_at);
  }
  return soonest;
}

std::optional<WallTime> PartitionSchedules::first_due_after(WallTime time) const {
  const ScheduleEntry* entry =
      index_.first_after({std::chrono::floor<Timestamp::duration>(time), all_offsets.end});
  return entry == nullptr ? std::nullopt : std::optional<WallTime>{entry->key.due};
}

const ScheduleEntry* PartitionSchedules::first_in_line() const {
  return sending_.empty() ? index_.first() : &sending_.begin()->second.original.entry;
}

std::size_t PartitionSchedules::check_invariants() const {
  std::size_t loaded_bytes = 0;
  for (const auto& [key, schedule] : loaded_) loaded_bytes += schedule.entry.size;
  TARRY_ASSERT(loaded_bytes == loaded_bytes_);
  TARRY_ASSERT(loaded_.empty() ||
               (index_.first() != nullptr && index_.first()->key == loaded_.begin()->first));
  std::size_t sending_bytes = 0;
  for (const auto& [offset, schedule] : sending_) sending_bytes += schedule.original.entry.size;
  TARRY_ASSERT(sending_bytes == sending_bytes_);
  for (const ScheduleKey& key : in_transaction_) TARRY_ASSERT(sending_.contains(key.offset));
  return loaded_.size() + sending_.size() + pending_writes_.check_invariants();
}

const ScheduleEntry* PartitionSchedules::first_not_loaded() const {
  return loaded_.empty() ? index_.first() : index_.first_after(loaded_.rbegin()->first);
}

void PartitionSchedules::mark_loaded(const ScheduleEntry& entry, RecordPtr record) {
  loaded_.emplace_hint(loaded_.end(), entry.key, LoadedSchedule{entry, std::move(record)});
  loaded_bytes_ += entry.size;
}

void PartitionSchedules::unload(ScheduleKey key) {
  if (const auto node = loaded_.extract(key)) loaded_bytes_ -= node.mapped().entry.size;
}

void PartitionSchedules::remove_from_index(const ScheduleKey& key) {
  unload(key);
  index_.erase(key);
  blocked_.erase(key);
  expedited_.erase(key);
}

}  // namespace tarry::core
