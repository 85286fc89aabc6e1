#include "engine/core/schedule/debts.hpp"

#include <utility>

namespace tarry::core {

void Debts::owe(const Entry& entry, std::shared_ptr<const Record> record) {
  // A record that is read again must not be erased by the tombstone of its first reading.
  const bool was_stored = obsolete_.erase(entry.rank) + offered_tombstones_.erase(entry.rank) > 0;
  if (unsaved_.try_emplace(entry.rank, Unsaved{entry, std::move(record), was_stored}).second)
    record_bytes_ += entry.size;
}

void Debts::strike(const Rank& rank) {
  if (may_be_stored(rank)) obsolete_.insert(rank);
  waive(rank);
}

void Debts::waive(const Rank& rank) {
  if (const auto node = unsaved_.extract(rank)) record_bytes_ -= node.mapped().entry.size;
}

bool Debts::offer(std::vector<Write>& writes, const Holding& holding, std::size_t room,
                  const std::set<Rank>& ending) {
  first_write_ = writes.size();
  offered_records_.clear();
  for (std::size_t taken = 0; auto& [rank, unsaved] : unsaved_) {
    if (ending.contains(rank)) continue;
    if (taken > room && ending.empty()) return false;
    taken += unsaved.entry.size;
    unsaved.may_be_stored = true;
    offered_records_.push_back(rank);
    writes.push_back({holding.shelf, holding.partition, rank, unsaved.entry.name, unsaved.record});
  }
  offered_tombstones_ = std::exchange(obsolete_, {});
  for (const Rank& rank : offered_tombstones_) writes.push_back({holding.shelf, holding.partition, rank});
  for (const Rank& rank : ending) {
    if (may_be_stored(rank)) writes.push_back({holding.shelf, holding.partition, rank});
  }
  return true;
}

void Debts::pay(std::span<const Offset> places, Agenda& agenda) {
  for (std::size_t write = first_write_; const Rank& rank : offered_records_) {
    agenda.set_place(rank, places[write++]);
    waive(rank);
  }
  offered_tombstones_.clear();
}

std::shared_ptr<const Record> Debts::record_of(const Rank& rank) const {
  const auto found = unsaved_.find(rank);
  return found == unsaved_.end() ? nullptr : found->second.record;
}

bool Debts::may_be_stored(const Rank& rank) const {
  const auto found = unsaved_.find(rank);
  return found == unsaved_.end() || found->second.may_be_stored;
}

}  // namespace tarry::core
