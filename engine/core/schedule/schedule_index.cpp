#include "engine/core/schedule/schedule_index.hpp"

#include <absl/container/btree_set.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace tarry::core {
namespace {

/// The trees hold these rather than entries or pointers.
enum class Slot : std::uint32_t {};

using Entries = std::deque<ScheduleEntry>;

const ScheduleEntry& at(const Entries& entries, Slot slot) { return entries[static_cast<std::size_t>(slot)]; }

struct ByRank {
  using is_transparent = void;
  const Entries* entries;

  bool operator()(Slot one, Slot other) const {
    return at(*entries, one).schedule_key < at(*entries, other).schedule_key;
  }
  bool operator()(Slot one, const ScheduleKey& other) const { return at(*entries, one).schedule_key < other; }
  bool operator()(const ScheduleKey& one, Slot other) const { return one < at(*entries, other).schedule_key; }
};

/// A slot behind the start of its name, so that a search looks at no entry on its way.
using Tagged = std::pair<std::uint32_t, Slot>;

Tagged tagged(const CancelKey& name, Slot slot) {
  std::uint32_t tag = 0;
  std::memcpy(&tag, name.data(), sizeof tag);
  return {tag, slot};
}

}  // namespace

struct ScheduleIndex::Index {
  Entries entries;
  std::vector<Slot> vacant;
  absl::btree_set<Slot, ByRank> by_schedule_key{ByRank{&entries}};
  absl::btree_set<Tagged> by_name;
  Offset elders_below;
  std::size_t elders = 0;

  ScheduleEntry& operator[](Slot slot) { return entries[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const ScheduleEntry* entry_at(decltype(by_schedule_key)::const_iterator position) const {
    return position == by_schedule_key.end() ? nullptr : &at(entries, *position);
  }
};

ScheduleIndex::ScheduleIndex() : index_{std::make_unique<Index>()} {}
ScheduleIndex::ScheduleIndex(ScheduleIndex&& other) noexcept = default;
ScheduleIndex& ScheduleIndex::operator=(ScheduleIndex&& other) noexcept = default;
ScheduleIndex::~ScheduleIndex() = default;

void ScheduleIndex::put(const ScheduleEntry& entry) {
  Index& index = *index_;
  if (index.vacant.empty()) {
    index.vacant.push_back(static_cast<Slot>(index.entries.size()));
    index.entries.emplace_back();
  }
  const Slot slot = index.vacant.back();
  index[slot] = entry;
  if (!index.by_schedule_key.insert(slot).second) {
    erase(entry.schedule_key);
    put(entry);
    return;
  }
  index.vacant.pop_back();
  if (entry.name == no_cancel_key) return;
  index.by_name.insert(tagged(entry.name, slot));
  if (entry.schedule_key.offset < index.elders_below) ++index.elders;
}

void ScheduleIndex::erase(const ScheduleKey& schedule_key) {
  Index& index = *index_;
  const auto found = index.by_schedule_key.find(schedule_key);
  if (found == index.by_schedule_key.end()) return;
  const Slot slot = *found;
  index.by_schedule_key.erase(found);
  if (index[slot].name != no_cancel_key) {
    index.by_name.erase(tagged(index[slot].name, slot));
    if (index[slot].schedule_key.offset < index.elders_below) --index.elders;
  }
  index.vacant.push_back(slot);
  if (!index.by_schedule_key.empty()) return;
  index.entries.clear();
  index.vacant = std::vector<Slot>{};
}

void ScheduleIndex::set_place(const ScheduleKey& schedule_key, Offset place) {
  if (const auto found = index_->by_schedule_key.find(schedule_key); found != index_->by_schedule_key.end())
    (*index_)[*found].store_offset = place;
}

std::size_t ScheduleIndex::size() const { return index_->by_schedule_key.size(); }
const ScheduleEntry* ScheduleIndex::find(const ScheduleKey& schedule_key) const {
  return index_->entry_at(index_->by_schedule_key.find(schedule_key));
}
const ScheduleEntry* ScheduleIndex::first() const {
  return index_->entry_at(index_->by_schedule_key.begin());
}
const ScheduleEntry* ScheduleIndex::after(const ScheduleKey& schedule_key) const {
  return index_->entry_at(index_->by_schedule_key.upper_bound(schedule_key));
}

std::vector<ScheduleKey> ScheduleIndex::named(const CancelKey& name) const {
  Index& index = *index_;
  std::vector<ScheduleKey> ranks;
  const Tagged first = tagged(name, {});
  for (auto each = index.by_name.lower_bound(first);
       each != index.by_name.end() && each->first == first.first; ++each) {
    if (const ScheduleEntry& entry = index[each->second]; entry.name == name)
      ranks.push_back(entry.schedule_key);
  }
  return ranks;
}

void ScheduleIndex::mark_elders(Offset below) {
  Index& index = *index_;
  index.elders_below = below;
  index.elders = static_cast<std::size_t>(
      std::count_if(index.by_name.begin(), index.by_name.end(),
                    [&](const Tagged& each) { return index[each.second].schedule_key.offset < below; }));
}

std::size_t ScheduleIndex::elders() const { return index_->elders; }

}  // namespace tarry::core
