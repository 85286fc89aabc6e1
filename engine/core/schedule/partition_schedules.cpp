#include "engine/core/schedule/partition_schedules.hpp"

#include <utility>

#include "engine/base/checkpoint.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {

void PartitionSchedules::add(const ScheduleEntry& entry, std::shared_ptr<const Record> record, WallTime now,
                             std::size_t budget) {
  if (index_.find(entry.schedule_key) != nullptr) {
    count_probe(Probe::schedule_read_twice);
    return;
  }
  index_.put(entry);
  debts_.owe(entry, record);
  const bool among_the_warm = !warm_.empty() && entry.schedule_key < warm_.rbegin()->first;
  if (!among_the_warm &&
      (entry.schedule_key.due > now + horizon || first_cold()->schedule_key != entry.schedule_key))
    return;
  warm(entry, std::move(record));
  while (held_bytes() > budget && warm_.size() > 1) cool(warm_.rbegin()->first);
}

void PartitionSchedules::remove(const ScheduleKey& schedule_key) {
  forget(schedule_key);
  parked_.erase(schedule_key);
  debts_.strike(schedule_key);
}

std::vector<ScheduleKey> PartitionSchedules::named(const CancelKey& name) const {
  std::vector<ScheduleKey> ranks = index_.named(name);
  for (const ScheduleKey& schedule_key : parked_.named(name)) ranks.push_back(schedule_key);
  return ranks;
}

std::vector<ScheduleEntry> PartitionSchedules::warm_up(WallTime now, std::size_t budget) {
  std::vector<ScheduleEntry> wanted;
  if (!warm_.empty() && warm_bytes_ * 2 + firing_bytes_ > budget) return wanted;
  const ScheduleEntry* entry = first_cold();
  if (entry == nullptr || entry->schedule_key.due > now + (horizon / 2)) return wanted;
  for (; entry != nullptr && entry->schedule_key.due <= now + horizon;
       entry = index_.after(entry->schedule_key)) {
    if (!warm_.empty() && held_bytes() + entry->size > budget) break;
    std::shared_ptr<const Record> record = debts_.record_of(entry->schedule_key);
    if (!record) wanted.push_back(*entry);
    warm(*entry, std::move(record));
  }
  return wanted;
}

bool PartitionSchedules::loaded(const ScheduleKey& schedule_key, std::shared_ptr<const Record> record) {
  const auto found = warm_.find(schedule_key);
  if (found == warm_.end() || found->second.record) return false;
  if (record) {
    found->second.record = std::move(record);
  } else {
    forget(schedule_key);
  }
  return true;
}

std::optional<PartitionSchedules::Held> PartitionSchedules::next(WallTime due_by, std::size_t budget) const {
  if (warm_.empty() || (!firing_.empty() && firing_bytes_ >= budget)) return std::nullopt;
  const auto& [schedule_key, held] = *warm_.begin();
  if (schedule_key.due > due_by || !held.record || firing_.contains(schedule_key.offset)) return std::nullopt;
  return held;
}

void PartitionSchedules::park(const ScheduleEntry& entry) {
  forget(entry.schedule_key);
  parked_.put(entry);
}

void PartitionSchedules::fire(Firing firing) {
  const ScheduleEntry entry = firing.held.entry;
  forget(entry.schedule_key);
  firing_bytes_ += entry.size;
  firing_.emplace(entry.schedule_key.offset, std::move(firing));
}

void PartitionSchedules::finish(Offset offset, bool committed) {
  const ScheduleEntry entry = firing(offset).held.entry;
  firing_.erase(offset);
  firing_bytes_ -= entry.size;
  if (committed) {
    debts_.waive(entry.schedule_key);
  } else {
    debts_.strike(entry.schedule_key);
  }
}

void PartitionSchedules::mark_elders(Offset below) {
  index_.mark_elders(below);
  parked_.mark_elders(below);
}

std::optional<WallTime> PartitionSchedules::next_change(WallTime now) const {
  std::optional<WallTime> soonest;
  if (!warm_.empty() && warm_.begin()->first.due > now) soonest = warm_.begin()->first.due;
  if (const ScheduleEntry* cold = first_cold();
      cold != nullptr && cold->schedule_key.due - (horizon / 2) > now)
    soonest = std::min(soonest.value_or(WallTime::max()), cold->schedule_key.due - (horizon / 2));
  return soonest;
}

std::optional<WallTime> PartitionSchedules::first_due_after(WallTime time) const {
  const ScheduleEntry* entry = index_.after({std::chrono::floor<Timestamp::duration>(time), all_offsets.end});
  return entry == nullptr ? std::nullopt : std::optional<WallTime>{entry->schedule_key.due};
}

const ScheduleEntry* PartitionSchedules::head() const {
  return firing_.empty() ? index_.first() : &firing_.begin()->second.held.entry;
}

const ScheduleEntry* PartitionSchedules::first_cold() const {
  return warm_.empty() ? index_.first() : index_.after(warm_.rbegin()->first);
}

void PartitionSchedules::warm(const ScheduleEntry& entry, std::shared_ptr<const Record> record) {
  warm_.emplace_hint(warm_.end(), entry.schedule_key, Held{entry, std::move(record)});
  warm_bytes_ += entry.size;
}

void PartitionSchedules::cool(ScheduleKey schedule_key) {
  if (const auto node = warm_.extract(schedule_key)) warm_bytes_ -= node.mapped().entry.size;
}

void PartitionSchedules::forget(const ScheduleKey& schedule_key) {
  cool(schedule_key);
  index_.erase(schedule_key);
}

}  // namespace tarry::core
