#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/assert.hpp"
#include "engine/base/prefetch.hpp"
#include "engine/base/types.hpp"

namespace tarry {

/// Holds objects at fixed addresses, in numbered slots. A new object takes the slot that was freed last,
/// which is likely to be in the cache. Slots are never given back, so the pool allocates only while it grows.
template <typename T>
class SlotPool {
 public:
  /// T's constructor gets the slot's id, and then the arguments.
  template <typename... Arguments>
  T& add(Arguments&&... arguments) {
    if (free_.empty()) grow();
    const SlotId id = free_.back();
    free_.pop_back();
    if (free_.size() > 1) prefetch_to_write(&slot(free_[free_.size() - 2]), sizeof(T));
    return slot(id).emplace(id, std::forward<Arguments>(arguments)...);
  }

  void remove(SlotId id) {
    TARRY_ASSERT(slot(id).has_value());
    slot(id).reset();
    free_.push_back(id);
  }

  /// Null if the slot is free.
  [[nodiscard]] T* find(SlotId id) {
    std::optional<T>& object = slot(id);
    return object ? &*object : nullptr;
  }
  [[nodiscard]] std::size_t size() const { return (chunks_.size() * slots_per_chunk) - free_.size(); }

 private:
  static constexpr std::size_t slots_per_chunk = 64;
  using Chunk = std::array<std::optional<T>, slots_per_chunk>;

  std::optional<T>& slot(SlotId id) {
    const auto index = static_cast<std::size_t>(id);
    return (*chunks_[index / slots_per_chunk])[index % slots_per_chunk];
  }

  void grow() {
    const std::size_t first = chunks_.size() * slots_per_chunk;
    chunks_.push_back(std::make_unique<Chunk>());
    for (std::size_t index = first + slots_per_chunk; index > first;)
      free_.push_back(static_cast<SlotId>(--index));
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<SlotId> free_;
};

}  // namespace tarry
