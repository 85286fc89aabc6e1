#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "engine/core/types.hpp"

namespace tarry::core {

/// Names the records of a partition that must keep their order. Keys whose hashes collide share one.
enum class LaneId : std::uint64_t {};

/// A lane's place in a queue. It lapses when the lane takes another, so nothing need ever be taken out.
struct Turn {
  Ticket ticket;
  LaneId lane;
  std::uint64_t number;
};

template <typename Time>
struct Departure {
  Time at;
  Turn turn;

  /// Ties go by offset, which keeps the finished offsets close together.
  bool operator>(const Departure& other) const {
    return std::tie(at, turn.ticket.offset, turn.number) >
           std::tie(other.at, other.turn.ticket.offset, other.turn.number);
  }
};

/// Earliest first.
template <typename Time>
using Timetable = std::priority_queue<Departure<Time>, std::vector<Departure<Time>>, std::greater<>>;

}  // namespace tarry::core
