#pragma once

#include <algorithm>
#include <forward_list>
#include <initializer_list>

namespace tarry::props {

/// A set for a few items, which itself takes the space of one pointer. Lookups take linear time.
///
/// The size matters because a history stores every event in a variant as large as the largest event type.
template <typename T>
class SmallSet {
 public:
  SmallSet() = default;
  SmallSet(std::initializer_list<T> items) : items_{items} {}

  void insert(const T& item) {
    if (!contains(item)) items_.push_front(item);
  }
  [[nodiscard]] bool contains(const T& item) const { return std::ranges::find(items_, item) != items_.end(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  std::forward_list<T> items_;
};

}  // namespace tarry::props
