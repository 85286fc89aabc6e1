#pragma once

#include <algorithm>
#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>

#include "tarry/config.hpp"

// The engine's strong types for times, partitions and offsets.
namespace tarry {

/// Due times use the wall clock, because record timestamps do.
using WallTime = std::chrono::sys_time<Duration>;
/// Timeouts use the monotonic clock, so that a step of the wall clock does not change them.
using SteadyTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// The current time on both clocks.
struct Now {
  WallTime wall;
  SteadyTime steady;
};

/// The shorter of two waits. An empty optional means a wait without end.
inline std::optional<Duration> sooner(std::optional<Duration> one, std::optional<Duration> other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

enum class PartitionId : std::int32_t {};

/// A route gives a new id to each partition that it is assigned. If it loses a partition and gets it back,
/// the id tells the results of the old assignment's sends from those of the new one.
enum class AssignmentId : std::uint64_t {};

struct Offset {
  std::int64_t value = 0;

  auto operator<=>(const Offset&) const = default;
  friend Offset operator+(Offset offset, std::int64_t count) { return {offset.value + count}; }
  friend std::int64_t operator-(Offset later, Offset earlier) { return later.value - earlier.value; }
};

/// The number of a slot in a SlotPool.
enum class SlotId : std::uint32_t {};

/// Identifies a send by its record's position in the source. The sink returns the id with the send's result.
struct SendId {
  PartitionId partition{};
  AssignmentId assignment{};
  Offset offset{};
  SlotId slot{};  ///< Where the dispatcher keeps the record, so that a result needs no search.

  auto operator<=>(const SendId&) const = default;
};

}  // namespace tarry
