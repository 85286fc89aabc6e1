#include "engine/core/schedule/agenda.hpp"

#include <absl/container/btree_set.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace tarry::core {
namespace {

/// The trees hold these rather than entries or pointers.
enum class Slot : std::uint32_t {};

using Entries = std::deque<Entry>;

const Entry& at(const Entries& entries, Slot slot) { return entries[static_cast<std::size_t>(slot)]; }

struct ByRank {
  using is_transparent = void;
  const Entries* entries;

  bool operator()(Slot one, Slot other) const { return at(*entries, one).rank < at(*entries, other).rank; }
  bool operator()(Slot one, const Rank& other) const { return at(*entries, one).rank < other; }
  bool operator()(const Rank& one, Slot other) const { return one < at(*entries, other).rank; }
};

/// A slot behind the start of its name, so that a search looks at no entry on its way.
using Tagged = std::pair<std::uint32_t, Slot>;

Tagged tagged(const Name& name, Slot slot) {
  std::uint32_t tag = 0;
  std::memcpy(&tag, name.data(), sizeof tag);
  return {tag, slot};
}

}  // namespace

struct Agenda::Index {
  Entries entries;
  std::vector<Slot> vacant;
  absl::btree_set<Slot, ByRank> by_rank{ByRank{&entries}};
  absl::btree_set<Tagged> by_name;
  Offset elders_below;
  std::size_t elders = 0;

  Entry& operator[](Slot slot) { return entries[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] const Entry* entry_at(decltype(by_rank)::const_iterator position) const {
    return position == by_rank.end() ? nullptr : &at(entries, *position);
  }
};

Agenda::Agenda() : index_{std::make_unique<Index>()} {}
Agenda::Agenda(Agenda&& other) noexcept = default;
Agenda& Agenda::operator=(Agenda&& other) noexcept = default;
Agenda::~Agenda() = default;

void Agenda::put(const Entry& entry) {
  Index& index = *index_;
  if (index.vacant.empty()) {
    index.vacant.push_back(static_cast<Slot>(index.entries.size()));
    index.entries.emplace_back();
  }
  const Slot slot = index.vacant.back();
  index[slot] = entry;
  if (!index.by_rank.insert(slot).second) {
    erase(entry.rank);
    put(entry);
    return;
  }
  index.vacant.pop_back();
  if (entry.name == nameless) return;
  index.by_name.insert(tagged(entry.name, slot));
  if (entry.rank.offset < index.elders_below) ++index.elders;
}

void Agenda::erase(const Rank& rank) {
  Index& index = *index_;
  const auto found = index.by_rank.find(rank);
  if (found == index.by_rank.end()) return;
  const Slot slot = *found;
  index.by_rank.erase(found);
  if (index[slot].name != nameless) {
    index.by_name.erase(tagged(index[slot].name, slot));
    if (index[slot].rank.offset < index.elders_below) --index.elders;
  }
  index.vacant.push_back(slot);
  if (!index.by_rank.empty()) return;
  index.entries.clear();
  index.vacant = std::vector<Slot>{};
}

void Agenda::set_place(const Rank& rank, Offset place) {
  if (const auto found = index_->by_rank.find(rank); found != index_->by_rank.end())
    (*index_)[*found].place = place;
}

std::size_t Agenda::size() const { return index_->by_rank.size(); }
const Entry* Agenda::find(const Rank& rank) const { return index_->entry_at(index_->by_rank.find(rank)); }
const Entry* Agenda::first() const { return index_->entry_at(index_->by_rank.begin()); }
const Entry* Agenda::after(const Rank& rank) const {
  return index_->entry_at(index_->by_rank.upper_bound(rank));
}

std::vector<Rank> Agenda::named(const Name& name) const {
  Index& index = *index_;
  std::vector<Rank> ranks;
  const Tagged first = tagged(name, {});
  for (auto each = index.by_name.lower_bound(first);
       each != index.by_name.end() && each->first == first.first; ++each) {
    if (const Entry& entry = index[each->second]; entry.name == name) ranks.push_back(entry.rank);
  }
  return ranks;
}

void Agenda::mark_elders(Offset below) {
  Index& index = *index_;
  index.elders_below = below;
  index.elders = static_cast<std::size_t>(
      std::count_if(index.by_name.begin(), index.by_name.end(),
                    [&](const Tagged& each) { return index[each.second].rank.offset < below; }));
}

std::size_t Agenda::elders() const { return index_->elders; }

}  // namespace tarry::core
