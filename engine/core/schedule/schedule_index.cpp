#include "engine/core/schedule/schedule_index.hpp"

#include <absl/container/btree_set.h>

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstring>
#include <deque>
#include <tuple>
#include <utility>

#include "engine/base/assert.hpp"

namespace tarry::core {
namespace {

/// An index into `Entries`. The trees hold slots, which are smaller than entries or pointers.
enum class Slot : std::uint32_t {};

using Entries = std::deque<ScheduleEntry>;

const ScheduleEntry& at(const Entries& entries, Slot slot) { return entries[static_cast<std::size_t>(slot)]; }

struct ByKey {
  using is_transparent = void;
  const Entries* entries;

  bool operator()(Slot one, Slot other) const { return at(*entries, one).key < at(*entries, other).key; }
  bool operator()(Slot one, const ScheduleKey& other) const { return at(*entries, one).key < other; }
  bool operator()(const ScheduleKey& one, Slot other) const { return one < at(*entries, other).key; }
};

/// The first bytes of a cancel key, and its slot. With the prefix at hand, a search reads no entry on its
/// way.
using PrefixedSlot = std::pair<std::uint32_t, Slot>;

PrefixedSlot with_prefix(const CancelKey& cancel_key, Slot slot) {
  std::uint32_t prefix = 0;
  std::memcpy(&prefix, cancel_key.data(), sizeof prefix);
  return {prefix, slot};
}

}  // namespace

struct ScheduleIndex::Index {
  Entries entries;
  std::vector<Slot> free_slots;
  absl::btree_set<Slot, ByKey> by_key{ByKey{&entries}};
  absl::btree_set<PrefixedSlot> by_cancel_key;
  Offset pre_expansion_end;
  std::size_t pre_expansion_count = 0;

  ScheduleEntry& operator[](Slot slot) { return entries[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const ScheduleEntry* entry_at(decltype(by_key)::const_iterator position) const {
    return position == by_key.end() ? nullptr : &at(entries, *position);
  }
};

ScheduleIndex::ScheduleIndex() : index_{std::make_unique<Index>()} {}
ScheduleIndex::ScheduleIndex(ScheduleIndex&& other) noexcept = default;
ScheduleIndex& ScheduleIndex::operator=(ScheduleIndex&& other) noexcept = default;
ScheduleIndex::~ScheduleIndex() = default;

void ScheduleIndex::put(const ScheduleEntry& entry) {
  Index& index = *index_;
  if (index.free_slots.empty()) {
    index.free_slots.push_back(static_cast<Slot>(index.entries.size()));
    index.entries.emplace_back();
  }
  const Slot slot = index.free_slots.back();
  index[slot] = entry;
  if (!index.by_key.insert(slot).second) {
    erase(entry.key);
    put(entry);
    return;
  }
  index.free_slots.pop_back();
  if (entry.cancel_key == no_cancel_key) return;
  index.by_cancel_key.insert(with_prefix(entry.cancel_key, slot));
  if (entry.key.offset < index.pre_expansion_end) ++index.pre_expansion_count;
}

void ScheduleIndex::erase(const ScheduleKey& key) {
  Index& index = *index_;
  const auto found = index.by_key.find(key);
  if (found == index.by_key.end()) return;
  const Slot slot = *found;
  index.by_key.erase(found);
  if (index[slot].cancel_key != no_cancel_key) {
    index.by_cancel_key.erase(with_prefix(index[slot].cancel_key, slot));
    if (index[slot].key.offset < index.pre_expansion_end) --index.pre_expansion_count;
  }
  index.free_slots.push_back(slot);
  if (!index.by_key.empty()) return;
  index.entries.clear();
  index.free_slots = std::vector<Slot>{};
}

void ScheduleIndex::set_store_offset(const ScheduleKey& key, Offset store_offset) {
  if (const auto found = index_->by_key.find(key); found != index_->by_key.end())
    (*index_)[*found].store_offset = store_offset;
}

std::size_t ScheduleIndex::size() const { return index_->by_key.size(); }
const ScheduleEntry* ScheduleIndex::find(const ScheduleKey& key) const {
  return index_->entry_at(index_->by_key.find(key));
}
const ScheduleEntry* ScheduleIndex::first() const { return index_->entry_at(index_->by_key.begin()); }
const ScheduleEntry* ScheduleIndex::first_after(const ScheduleKey& key) const {
  return index_->entry_at(index_->by_key.upper_bound(key));
}

std::vector<ScheduleKey> ScheduleIndex::with_cancel_key(const CancelKey& cancel_key) const {
  Index& index = *index_;
  std::vector<ScheduleKey> keys;
  const PrefixedSlot first = with_prefix(cancel_key, {});
  for (auto each = index.by_cancel_key.lower_bound(first);
       each != index.by_cancel_key.end() && each->first == first.first; ++each) {
    if (const ScheduleEntry& entry = index[each->second]; entry.cancel_key == cancel_key)
      keys.push_back(entry.key);
  }
  return keys;
}

void ScheduleIndex::set_pre_expansion_end(Offset end) {
  Index& index = *index_;
  index.pre_expansion_end = end;
  index.pre_expansion_count = static_cast<std::size_t>(
      std::count_if(index.by_cancel_key.begin(), index.by_cancel_key.end(),
                    [&](const PrefixedSlot& each) { return index[each.second].key.offset < end; }));
}

std::size_t ScheduleIndex::pre_expansion_count() const { return index_->pre_expansion_count; }

void ScheduleIndex::Builder::put(const ScheduleEntry& entry) {
  TARRY_ASSERT(entry.size > 0);
  entries_.push_back(entry);
}

// A store that has not been compacted can hold any number of ended schedules, which must not fill the memory.
void ScheduleIndex::Builder::erase(const ScheduleKey& key, Offset store_offset) {
  constexpr std::size_t few = 1024;
  entries_.push_back({key, store_offset});
  if (++tombstones_ > std::max(few, entries_.size() / 8)) compact();
}

void ScheduleIndex::Builder::compact() {
  boost::sort::pdqsort_branchless(entries_.begin(), entries_.end(),
                                  [](const ScheduleEntry& one, const ScheduleEntry& other) {
                                    if (one.key.due != other.key.due) return one.key.due < other.key.due;
                                    return std::tie(one.key, other.store_offset) <
                                           std::tie(other.key, one.store_offset);  // The latest first.
                                  });
  entries_.erase(std::ranges::unique(entries_, {}, &ScheduleEntry::key).begin(), entries_.end());
  std::erase_if(entries_, [](const ScheduleEntry& entry) { return entry.size == 0; });
  tombstones_ = 0;
}

ScheduleIndex ScheduleIndex::Builder::build() && {
  compact();
  ScheduleIndex built;
  Index& index = *built.index_;
  index.entries = std::move(entries_);
  std::vector<PrefixedSlot> cancel_keys;
  for (std::uint32_t slot = 0; const ScheduleEntry& entry : index.entries) {
    index.by_key.insert(index.by_key.end(), Slot{slot});
    if (entry.cancel_key != no_cancel_key) cancel_keys.push_back(with_prefix(entry.cancel_key, Slot{slot}));
    ++slot;
  }
  const auto as_number = [](PrefixedSlot each) {
    return (std::uint64_t{each.first} << 32U) | static_cast<std::uint32_t>(each.second);
  };
  boost::sort::pdqsort_branchless(
      cancel_keys.begin(), cancel_keys.end(),
      [&](PrefixedSlot one, PrefixedSlot other) { return as_number(one) < as_number(other); });
  index.by_cancel_key.insert(cancel_keys.begin(), cancel_keys.end());
  return built;
}

}  // namespace tarry::core
