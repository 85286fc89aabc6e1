#pragma once

#include <algorithm>
#include <optional>

#include "engine/base/types.hpp"

namespace tarry::core {

/// Decides when a schedule route asks for the source's end offsets.
///
/// A schedule may fire only after the route has read up to end offsets that it requested at most `grace`
/// before the due time. So the timer starts a request just early enough for the reply to arrive by the due
/// time. It also starts a routine request for all partitions at a fixed interval, to notice expansions.
class EndOffsetTimer {
 public:
  EndOffsetTimer(Duration grace, Duration routine_interval)
      : grace_{grace}, routine_interval_{routine_interval}, lead_time_{grace / 2} {}

  /// The latest due time for which a request that began at `requested_at` is recent enough. If the wall clock
  /// has been stepped since, either of its settings may be the right one, so the earlier result counts.
  [[nodiscard]] WallTime latest_due_covered(Now requested_at, Now now) const {
    const WallTime by_current_setting = now.wall + (requested_at.steady - now.steady);
    return std::min(by_current_setting, requested_at.wall) + grace_;
  }
  /// When the most recent request began.
  [[nodiscard]] Now requested_at() const { return requested_at_; }

  /// A schedule with this due time needs a further request.
  void add_due_time(WallTime due) { first_due_ = std::min(first_due_.value_or(due), due); }
  void clear_due_times() { first_due_.reset(); }
  /// Makes the next routine request due at once.
  void request_routine_soon() { routine_at_ = {}; }
  /// The last reply lacked a partition that is needed. Due times of the others need not wait for this retry.
  void retry_missing_partitions(SteadyTime now) { routine_at_ = std::min(routine_at_, now + retry_interval); }

  /// Empty while a request is in flight.
  [[nodiscard]] std::optional<Duration> time_to_request(Now now) const {
    if (in_flight_) return std::nullopt;
    Duration wait = routine_at_ - now.steady;
    if (first_due_) wait = std::min(wait, *first_due_ - lead_time_ - now.wall);
    return std::max(wait, retry_at_ - now.steady);
  }

  /// Returns whether this is a routine request, which must include every partition.
  bool start_request(Now now) {
    in_flight_ = true;
    requested_at_ = now;
    if (now.steady < routine_at_) return false;
    routine_at_ = now.steady + routine_interval_;
    return true;
  }

  void on_reply(bool succeeded, SteadyTime now) {
    using namespace std::chrono_literals;
    in_flight_ = false;
    // The lead stays a little under `grace`, because the two clocks are not read at the same instant.
    const Duration max_lead_time = grace_ - std::min<Duration>(1ms, grace_ / 2);
    lead_time_ = std::clamp(2 * (now - requested_at_.steady), grace_ / 2, max_lead_time);
    if (succeeded) return;
    retry_at_ = now + retry_interval;
    request_routine_soon();
  }

 private:
  static constexpr Duration retry_interval = std::chrono::milliseconds{100};

  Duration grace_;
  Duration routine_interval_;
  Duration lead_time_;  ///< How long before a due time its request begins.
  std::optional<WallTime> first_due_;
  Now requested_at_{};
  SteadyTime routine_at_{};
  SteadyTime retry_at_{};
  bool in_flight_ = false;
};

}  // namespace tarry::core
