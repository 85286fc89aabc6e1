#include "engine/core/schedule/shard.hpp"

#include <utility>

#include "engine/core/checkpoint.hpp"
#include "engine/core/probe.hpp"

namespace tarry::core {

void Shard::add(const Entry& entry, std::shared_ptr<const Record> record, WallTime now, std::size_t budget) {
  if (agenda_.find(entry.rank) != nullptr) {
    count(Probe::schedule_read_twice);
    return;
  }
  agenda_.put(entry);
  debts_.owe(entry, record);
  const bool among_the_warm = !warm_.empty() && entry.rank < warm_.rbegin()->first;
  if (!among_the_warm && (entry.rank.due > now + horizon || first_cold()->rank != entry.rank)) return;
  warm(entry, std::move(record));
  while (held_bytes() > budget && warm_.size() > 1) cool(warm_.rbegin()->first);
}

void Shard::remove(const Rank& rank) {
  forget(rank);
  parked_.erase(rank);
  debts_.strike(rank);
}

std::vector<Rank> Shard::named(const Name& name) const {
  std::vector<Rank> ranks = agenda_.named(name);
  for (const Rank& rank : parked_.named(name)) ranks.push_back(rank);
  return ranks;
}

std::vector<Entry> Shard::warm_up(WallTime now, std::size_t budget) {
  std::vector<Entry> wanted;
  if (!warm_.empty() && warm_bytes_ * 2 + firing_bytes_ > budget) return wanted;
  const Entry* entry = first_cold();
  if (entry == nullptr || entry->rank.due > now + (horizon / 2)) return wanted;
  for (; entry != nullptr && entry->rank.due <= now + horizon; entry = agenda_.after(entry->rank)) {
    if (!warm_.empty() && held_bytes() + entry->size > budget) break;
    std::shared_ptr<const Record> record = debts_.record_of(entry->rank);
    if (!record) wanted.push_back(*entry);
    warm(*entry, std::move(record));
  }
  return wanted;
}

bool Shard::loaded(const Rank& rank, std::shared_ptr<const Record> record) {
  const auto found = warm_.find(rank);
  if (found == warm_.end() || found->second.record) return false;
  if (record) {
    found->second.record = std::move(record);
  } else {
    forget(rank);
  }
  return true;
}

std::optional<Shard::Held> Shard::next(WallTime due_by, std::size_t budget) const {
  if (warm_.empty() || (!firing_.empty() && firing_bytes_ >= budget)) return std::nullopt;
  const auto& [rank, held] = *warm_.begin();
  if (rank.due > due_by || !held.record || firing_.contains(rank.offset)) return std::nullopt;
  return held;
}

void Shard::park(const Entry& entry) {
  forget(entry.rank);
  parked_.put(entry);
}

void Shard::fire(Firing firing) {
  const Entry entry = firing.held.entry;
  forget(entry.rank);
  firing_bytes_ += entry.size;
  firing_.emplace(entry.rank.offset, std::move(firing));
}

void Shard::finish(Offset offset, bool committed) {
  const Entry entry = firing(offset).held.entry;
  firing_.erase(offset);
  firing_bytes_ -= entry.size;
  if (committed) {
    debts_.waive(entry.rank);
  } else {
    debts_.strike(entry.rank);
  }
}

void Shard::mark_elders(Offset below) {
  agenda_.mark_elders(below);
  parked_.mark_elders(below);
}

std::optional<WallTime> Shard::next_change(WallTime now) const {
  std::optional<WallTime> soonest;
  if (!warm_.empty() && warm_.begin()->first.due > now) soonest = warm_.begin()->first.due;
  if (const Entry* cold = first_cold(); cold != nullptr && cold->rank.due - (horizon / 2) > now)
    soonest = std::min(soonest.value_or(WallTime::max()), cold->rank.due - (horizon / 2));
  return soonest;
}

std::optional<WallTime> Shard::first_due_after(WallTime time) const {
  const Entry* entry = agenda_.after({std::chrono::floor<Timestamp::duration>(time), all_offsets.end});
  return entry == nullptr ? std::nullopt : std::optional<WallTime>{entry->rank.due};
}

const Entry* Shard::head() const {
  return firing_.empty() ? agenda_.first() : &firing_.begin()->second.held.entry;
}

const Entry* Shard::first_cold() const {
  return warm_.empty() ? agenda_.first() : agenda_.after(warm_.rbegin()->first);
}

void Shard::warm(const Entry& entry, std::shared_ptr<const Record> record) {
  warm_.emplace_hint(warm_.end(), entry.rank, Held{entry, std::move(record)});
  warm_bytes_ += entry.size;
}

void Shard::cool(Rank rank) {
  if (const auto node = warm_.extract(rank)) warm_bytes_ -= node.mapped().entry.size;
}

void Shard::forget(const Rank& rank) {
  cool(rank);
  agenda_.erase(rank);
}

}  // namespace tarry::core
