#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// Follows a reader through the ends that soundings found, to tell up to what time it has read everything.
template <typename End>
class CatchUpTracker {
 public:
  void add(End end, SteadyTime begun) {
    constexpr std::size_t most_goals = 64;
    if (goals_.size() == most_goals) goals_.pop_back();
    goals_.push_back({std::move(end), begun});
  }

  void advance(const auto& has_passed) {
    const auto goal =
        std::find_if(goals_.rbegin(), goals_.rend(), [&](const Goal& each) { return has_passed(each.end); });
    if (goal == goals_.rend()) return;
    vouched_ = goal->begun;
    goals_.erase(goals_.begin(), goal.base());
  }

  /// Whatever was acknowledged before this has been read.
  [[nodiscard]] std::optional<SteadyTime> vouched() const { return vouched_; }

 private:
  struct Goal {
    End end;
    SteadyTime begun;
  };

  std::deque<Goal> goals_;
  std::optional<SteadyTime> vouched_;
};

}  // namespace tarry::core
