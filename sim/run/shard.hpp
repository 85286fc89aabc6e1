#pragma once

#include <cstdint>

namespace tarry::sim {

/// One machine's share of a command's runs.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  /// Runs are numbered from 0.
  [[nodiscard]] bool has_run(std::uint64_t number) const { return number % count == index; }
  /// How many of the first `runs` it has.
  [[nodiscard]] std::uint64_t share_of(std::uint64_t runs) const {
    return (runs + count - 1 - index) / count;
  }
};

}  // namespace tarry::sim
