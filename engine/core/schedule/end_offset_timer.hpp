#pragma once

#include <algorithm>
#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// Decides when to ask where the source ends. A record may fire only on a sounding that began at most `grace`
/// before it is due, so one is begun just early enough for its answer to be there in time.
class EndOffsetTimer {
 public:
  EndOffsetTimer(Duration grace, Duration routine_interval)
      : grace_{grace}, routine_interval_{routine_interval}, lead_{grace / 2} {}

  /// The latest due time that a sounding begun then can vouch for.
  [[nodiscard]] WallTime covered_by(SteadyTime begun, Now now) const {
    return now.wall + (begun - now.steady) + grace_;
  }
  /// Records due after this need another.
  [[nodiscard]] WallTime covered(Now now) const { return covered_by(begun_, now); }

  void want_for(WallTime due) { first_due_ = std::min(first_due_.value_or(due), due); }
  void forget_wants() { first_due_.reset(); }
  /// One that takes in every partition, as soon as may be.
  void want_routine() { routine_at_ = {}; }

  /// Nothing while one is under way.
  [[nodiscard]] std::optional<Duration> time_to_begin(Now now) const {
    if (under_way_) return std::nullopt;
    Duration wait = routine_at_ - now.steady;
    if (first_due_) wait = std::min(wait, *first_due_ - lead_ - now.wall);
    return std::max(wait, retry_at_ - now.steady);
  }

  /// Returns whether it must take in every partition.
  bool begin(SteadyTime now) {
    under_way_ = true;
    begun_ = now;
    if (now < routine_at_) return false;
    routine_at_ = now + routine_interval_;
    return true;
  }

  [[nodiscard]] SteadyTime begun() const { return begun_; }

  void end(bool answered, SteadyTime now) {
    using namespace std::chrono_literals;
    under_way_ = false;
    // The margin is for the two clocks, which are not read at one instant.
    lead_ = std::clamp(2 * (now - begun_), grace_ / 2, grace_ - std::min<Duration>(1ms, grace_ / 2));
    if (answered) return;
    retry_at_ = now + 100ms;
    want_routine();
  }

 private:
  Duration grace_;
  Duration routine_interval_;
  Duration lead_;
  std::optional<WallTime> first_due_;
  SteadyTime begun_{};
  SteadyTime routine_at_{};
  SteadyTime retry_at_{};
  bool under_way_ = false;
};

}  // namespace tarry::core
