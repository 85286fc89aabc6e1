#pragma once

#include <chrono>

#include "engine/base/types.hpp"

namespace tarry::os {

inline WallTime read_wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

/// Reads the wall clock and the monotonic clock. The core has no clock of its own, and is given this value.
inline Now read_clocks() {
  return {read_wall_clock(), std::chrono::floor<Duration>(std::chrono::steady_clock::now())};
}

}  // namespace tarry::os
