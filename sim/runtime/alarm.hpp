#pragma once

#include <functional>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// Calls a function at the earliest of the times that were asked for, and then forgets them all. The function
/// runs outside any fiber, so it must not block. An alarm that has been set must live until the run ends.
class Alarm final : TimerTarget {
 public:
  explicit Alarm(std::function<void()> on_ring) : on_ring_{std::move(on_ring)} {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() = default;

  void ring_by(Instant time) {
    if (time >= rings_at_) return;
    rings_at_ = time;
    Simulation::current().scheduler().set_timer(time, *this, ++times_set_);
  }

 private:
  void on_timer(std::uint64_t token) override {
    if (token != times_set_) return;
    rings_at_ = never;
    on_ring_();
  }

  std::function<void()> on_ring_;
  Instant rings_at_ = never;
  std::uint64_t times_set_ = 0;
};

}  // namespace tarry::sim
