#pragma once

#include <chrono>

// The simulator's types and constants for time.
namespace tarry::sim {

using Duration = std::chrono::microseconds;

/// The time since the run began: virtual time in a simulated run, and real time in a live run.
using Instant = Duration;
/// A time on the wall clock, such as a record's timestamp.
using WallTime = std::chrono::sys_time<Duration>;

/// A deadline that is never reached.
inline constexpr Instant never = Instant::max();

/// What the clocks of a simulated machine show when the run begins. librdkafka needs both well above zero.
inline constexpr Duration wall_clock_at_start = std::chrono::seconds{1'700'000'000};
inline constexpr Duration steady_clock_at_start = std::chrono::seconds{1'000'000};

/// `start + length`, or `never` if the sum would overflow. Either argument may be `never`.
constexpr Instant after(Instant start, Duration length) {
  return length >= never - start ? never : start + length;
}

}  // namespace tarry::sim
