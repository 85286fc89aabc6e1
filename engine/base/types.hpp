#pragma once

#include <algorithm>
#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>

#include "tarry/config.hpp"

namespace tarry {

/// Due times are on the wall clock, because record timestamps are. Timeouts never are.
using WallTime = std::chrono::sys_time<Duration>;
using SteadyTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;

struct Now {
  WallTime wall;
  SteadyTime steady;
};

/// The shorter of two waits, where nothing means for ever.
inline std::optional<Duration> sooner(std::optional<Duration> one, std::optional<Duration> other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

enum class PartitionId : std::int32_t {};

/// Counts assignments, so that a result from an earlier ownership of a partition is recognised.
enum class AssignmentId : std::uint64_t {};

struct Offset {
  std::int64_t value = 0;

  auto operator<=>(const Offset&) const = default;
  friend Offset operator+(Offset offset, std::int64_t count) { return {offset.value + count}; }
  friend std::int64_t operator-(Offset later, Offset earlier) { return later.value - earlier.value; }
};

/// Names one send. The sink hands it back with the result.
struct SendId {
  PartitionId partition{};
  AssignmentId assignment{};
  Offset offset{};

  auto operator<=>(const SendId&) const = default;
};

}  // namespace tarry
