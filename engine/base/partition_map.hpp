#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "engine/base/assert.hpp"
#include "engine/base/types.hpp"

namespace tarry {

/// A std::map by partition that finds an element without a search, for lookups that every record needs.
/// Partitions are numbered from zero, so it indexes its elements with an array.
template <typename T>
class PartitionMap : private std::map<PartitionId, T> {
  using Map = std::map<PartitionId, T>;

 public:
  using Map::begin;
  using Map::empty;
  using Map::end;
  using Map::lower_bound;
  using Map::size;
  using typename Map::const_iterator;
  using typename Map::iterator;

  PartitionMap() = default;
  PartitionMap(PartitionMap&&) noexcept = default;
  PartitionMap& operator=(PartitionMap&&) noexcept = default;
  ~PartitionMap() = default;

  [[nodiscard]] bool contains(PartitionId id) const {
    return position_of(id) < index_.size() && index_[position_of(id)] != iterator{};
  }
  [[nodiscard]] iterator find(PartitionId id) { return contains(id) ? index_[position_of(id)] : end(); }
  [[nodiscard]] T& at(PartitionId id) { return existing(id); }
  [[nodiscard]] const T& at(PartitionId id) const { return existing(id); }

  template <typename... Arguments>
  std::pair<iterator, bool> try_emplace(PartitionId id, Arguments&&... arguments) {
    if (contains(id)) return {find(id), false};
    TARRY_ASSERT(id >= PartitionId{0});
    const auto added = Map::try_emplace(id, std::forward<Arguments>(arguments)...);
    index_.resize(std::max(index_.size(), position_of(id) + 1));
    index_[position_of(id)] = added.first;
    return added;
  }

  iterator erase(iterator element) {
    index_[position_of(element->first)] = {};
    return Map::erase(element);
  }
  void erase(PartitionId id) {
    if (contains(id)) erase(find(id));
  }

 private:
  static std::size_t position_of(PartitionId id) { return static_cast<std::size_t>(id); }
  [[nodiscard]] T& existing(PartitionId id) const {
    TARRY_ASSERT(contains(id));
    return index_[position_of(id)]->second;
  }

  std::vector<iterator> index_;  ///< Value-initialized where there is no element.
};

}  // namespace tarry
