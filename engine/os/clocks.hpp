#pragma once

#include <chrono>

#include "engine/base/types.hpp"

namespace tarry::os {

inline Now read_clocks() {
  return {std::chrono::floor<Duration>(std::chrono::system_clock::now()),
          std::chrono::floor<Duration>(std::chrono::steady_clock::now())};
}

}  // namespace tarry::os
