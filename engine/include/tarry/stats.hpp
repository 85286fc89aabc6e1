#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "tarry/config.hpp"

namespace tarry {

/// A histogram of the time from a record's due time until the target acknowledged it.
struct Lateness {
  static constexpr std::array<std::chrono::milliseconds, 15> bounds = [] {
    using namespace std::chrono_literals;
    return std::array<std::chrono::milliseconds, 15>{1ms,   2ms, 5ms, 10ms, 20ms, 50ms,  100ms, 250ms,
                                                     500ms, 1s,  5s,  15s,  1min, 10min, 1h};
  }();

  /// `counts[i]` is the number of records later than `bounds[i - 1]` and no later than `bounds[i]`. The last
  /// element counts the records beyond the last bound.
  std::array<std::uint64_t, bounds.size() + 1> counts{};
  std::chrono::duration<double> total{};  ///< The sum over all records.
};

/// A snapshot of one route's counters and gauges in this process, from `Engine::stats`. The `tarry` program
/// exports them as metrics, and docs/operating.md explains each one.
struct Stats {
  std::uint64_t delivered = 0;
  std::uint64_t retries = 0;
  std::uint64_t dead_lettered = 0;
  std::uint64_t dropped = 0;
  std::uint64_t expired = 0;         ///< Offsets that retention deleted before they were read.
  std::uint64_t odd_timestamps = 0;  ///< Records with no timestamp, or one over an hour in the future.
  Lateness lateness{};

  // These gauges are sampled once a second.
  std::uint64_t lag = 0;
  std::uint64_t buffered_bytes = 0;
  std::uint64_t partitions = 0;
  std::uint64_t stalled_partitions = 0;
  std::uint64_t blocked = 0;  ///< Records that were given up on, and wait for an operator.
  Duration oldest_overdue{};  ///< For how long the oldest unfinished record has been due.
  bool paused = false;
  bool ready = false;  ///< The route is a member of its consumer group, and is not stopping.
  Duration age{};      ///< The time since the gauges were sampled. Zero until the route runs.

  // These are for a route with a `schedule`.
  std::uint64_t pending = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t unreadable = 0;
  std::uint64_t unmatched_cancels = 0;  ///< Cancels that found no schedule in their own partition.
};

}  // namespace tarry
