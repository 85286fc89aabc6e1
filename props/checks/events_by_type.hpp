#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

#include "props/history/history.hpp"

namespace tarry::props {

/// A history's events, with one list for each type. Each list is in order of time, and points into the
/// history.
class EventsByType {
 public:
  explicit EventsByType(const History& history) {
    for (const Event& event : history) {
      std::visit([this]<typename T>(const T& typed) { std::get<List<T>>(lists_).push_back(&typed); }, event);
    }
  }

  template <typename T>
  [[nodiscard]] const std::vector<const T*>& all() const {
    return std::get<List<T>>(lists_);
  }

  /// Includes both ends.
  template <typename T>
  [[nodiscard]] std::span<const T* const> between(Instant begin, Instant end) const {
    return {std::ranges::lower_bound(all<T>(), begin, {}, &T::t),
            std::ranges::upper_bound(all<T>(), end, {}, &T::t)};
  }

 private:
  template <typename T>
  using List = std::vector<const T*>;
  template <typename... T>
  static std::tuple<List<T>...> lists_for(const std::variant<T...>& event);

  decltype(lists_for(Event{})) lists_;
};

}  // namespace tarry::props
