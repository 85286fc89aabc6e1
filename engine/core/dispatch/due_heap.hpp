#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "engine/base/types.hpp"

namespace tarry::core {

/// Names the records of a partition that must keep their order. Keys whose hashes collide share one.
enum class OrderedQueueId : std::uint64_t {};

/// A lane's place in a queue. It lapses when the lane takes another, so nothing need ever be taken out.
struct QueueRef {
  SendId send_id;
  OrderedQueueId lane;
  std::uint64_t number;
};

template <typename Time>
struct DueEntry {
  Time at;
  QueueRef turn;

  /// Ties go by offset, which keeps the finished offsets close together.
  bool operator>(const DueEntry& other) const {
    return std::tie(at, turn.send_id.offset, turn.number) >
           std::tie(other.at, other.turn.send_id.offset, other.turn.number);
  }
};

/// Earliest first.
template <typename Time>
using DueHeap = std::priority_queue<DueEntry<Time>, std::vector<DueEntry<Time>>, std::greater<>>;

}  // namespace tarry::core
