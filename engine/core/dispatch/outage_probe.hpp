#pragma once

#include <cstdint>
#include <optional>

#include "engine/core/dispatch/retry.hpp"

namespace tarry::core {

/// Paces the calls to a target that turns all of them away. It is told only of failures that use up no
/// attempt. After a run of those, calls go one at a time with a backoff between them, until one succeeds.
class OutageProbe {
 public:
  static constexpr std::int64_t failures_to_begin = 8;

  void on_accepted() { failures_in_a_row_ = 0; }
  void on_failed(const Retry& retry, Duration retry_after, Now now) {
    // Calls that were already in flight fail together, and must not lengthen the backoff.
    if (is_active() && now.steady < next_at_) return;
    if (++failures_in_a_row_ < failures_to_begin) return;
    const Failures probes{now.wall, failures_in_a_row_ - failures_to_begin + 1};
    const auto jitter_seed = static_cast<std::uint64_t>(now.steady.time_since_epoch().count());
    next_at_ = now.steady + std::max(backoff_after(retry, probes, now.wall, jitter_seed),
                                     std::min(retry_after, retry.max_backoff));
  }

  [[nodiscard]] bool is_active() const { return failures_in_a_row_ >= failures_to_begin; }
  /// When the next call may begin. Empty while it must wait for the result of another.
  [[nodiscard]] std::optional<SteadyTime> next_call_at(std::size_t calls_in_flight) const {
    if (!is_active()) return SteadyTime{};
    return calls_in_flight == 0 ? std::optional{next_at_} : std::nullopt;
  }

 private:
  std::int64_t failures_in_a_row_ = 0;
  SteadyTime next_at_{};
};

}  // namespace tarry::core
