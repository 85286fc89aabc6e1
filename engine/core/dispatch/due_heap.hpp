#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "engine/base/types.hpp"

// The heaps in which the Dispatcher's ordered queues wait until their next record may be sent.
namespace tarry::core {

/// Identifies an ordered queue within its partition. Under key order it is a hash of the key, so keys whose
/// hashes collide share a queue.
enum class OrderedQueueId : std::uint64_t {};

/// Refers to an ordered queue and to the next record that it will send.
///
/// A queue remembers the version of its newest reference, and older references to it are stale. A stale
/// reference is skipped when it reaches the top of its heap, so nothing is ever removed from a heap's middle.
struct QueueRef {
  SendId send_id;
  OrderedQueueId queue;
  std::uint64_t version;
};

template <typename Time>
struct DueEntry {
  Time at;
  QueueRef ref;

  /// Equal times are ordered by offset. That keeps the finished offsets close together, and so keeps the
  /// commit metadata short.
  bool operator>(const DueEntry& other) const {
    return std::tie(at, ref.send_id.offset, ref.version) >
           std::tie(other.at, other.ref.send_id.offset, other.ref.version);
  }
};

/// A heap with the earliest entry on top.
template <typename Time>
using DueHeap = std::priority_queue<DueEntry<Time>, std::vector<DueEntry<Time>>, std::greater<>>;

}  // namespace tarry::core
