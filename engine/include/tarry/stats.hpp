#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "tarry/config.hpp"

namespace tarry {

/// A histogram of the time from a record's due time to its acknowledgement.
struct Lateness {
  static constexpr std::array<std::chrono::milliseconds, 15> bounds = [] {
    using namespace std::chrono_literals;
    return std::array<std::chrono::milliseconds, 15>{1ms,   2ms, 5ms, 10ms, 20ms, 50ms,  100ms, 250ms,
                                                     500ms, 1s,  5s,  15s,  1min, 10min, 1h};
  }();

  /// Those up to each bound and above the one before, and then the rest.
  std::array<std::uint64_t, bounds.size() + 1> counts{};
  std::chrono::duration<double> total{};
};

/// What one route has done in this process, and how it stands. docs/operating.md explains each figure.
struct Stats {
  std::uint64_t delivered = 0;
  std::uint64_t retries = 0;
  std::uint64_t dead_lettered = 0;
  std::uint64_t dropped = 0;
  std::uint64_t expired = 0;
  std::uint64_t odd_timestamps = 0;
  Lateness lateness{};

  // These are taken once a second.
  std::uint64_t lag = 0;
  std::uint64_t buffered_bytes = 0;
  std::uint64_t partitions = 0;
  std::uint64_t stalled_partitions = 0;
  bool ready = false;  ///< It is a member of its group, and is not stopping.
  Duration age{};      ///< Since they were taken. Zero until the route runs.

  // These are for a route with a `schedule`.
  std::uint64_t pending = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t unreadable = 0;
};

}  // namespace tarry
