#pragma once

#include <chrono>

// The time types of a history. A run has one true clock, and every event is stamped by that clock.
namespace tarry::props {

using Duration = std::chrono::microseconds;

/// A moment in a run, as the time since the run began.
using Instant = Duration;
/// The time of something that did not happen. It is later than every other instant. Adding to it overflows.
inline constexpr Instant never = Instant::max();

/// The sum, or `never` if `time` is.
constexpr Instant saturating_add(Instant time, Duration length) {
  return time == never ? never : time + length;
}

}  // namespace tarry::props
