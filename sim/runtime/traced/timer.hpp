#pragma once

#include <algorithm>
#include <functional>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim::traced {

/// A timer as Linux has them: it expires once, or again after each interval. It must live until the run ends.
class Timer final : TimerTarget {
 public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() = default;

  /// `never` stops the timer.
  void set(Instant expiry, Duration interval) {
    expiry_ = expiry;
    interval_ = interval;
    ++times_set_;
    if (expiry != never) Simulation::current().scheduler().set_timer(expiry, *this, times_set_);
  }
  void stop() { set(never, {}); }

  /// Zero if the timer is stopped.
  [[nodiscard]] Duration time_left() const {
    return expiry_ == never ? Duration{} : std::max(expiry_ - Simulation::current().now(), Duration{1});
  }
  [[nodiscard]] Duration interval() const { return interval_; }

  int clock = 0;
  std::function<void()> on_expiry;  ///< It must not block.

 private:
  void on_timer(std::uint64_t token) override {
    if (token != times_set_) return;
    set(interval_ > Duration{} ? after(Simulation::current().now(), interval_) : never, interval_);
    on_expiry();
  }

  Instant expiry_ = never;
  Duration interval_{};
  std::uint64_t times_set_ = 0;
};

}  // namespace tarry::sim::traced
