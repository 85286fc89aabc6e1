#pragma once

#include <algorithm>
#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// Spaces sends out evenly.
class RateLimiter {
 public:
  /// A caller that falls behind by up to `slack` may catch up. Without a rate, nothing ever has to wait.
  RateLimiter(std::optional<double> per_second, Duration slack)
      : interval_{per_second ? 1e6 / *per_second : 0}, slack_{slack} {}

  [[nodiscard]] SteadyTime next_at() const { return std::chrono::ceil<Duration>(next_at_); }

  void on_send(SteadyTime now) {
    if (interval_ != Interval::zero()) next_at_ = std::max<Time>(next_at_, now - slack_) + interval_;
  }

 private:
  using Interval = std::chrono::duration<double, std::micro>;
  using Time = std::chrono::time_point<std::chrono::steady_clock, Interval>;

  Interval interval_;
  Duration slack_;
  Time next_at_{};
};

}  // namespace tarry::core
