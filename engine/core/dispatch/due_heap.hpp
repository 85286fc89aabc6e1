#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>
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
  SlotId queue;
  std::uint64_t version;
};

template <typename Time>
struct DueEntry {
  Time at;
  Offset offset;  ///< Of the queue's next record.
  QueueRef ref;

  /// Equal times are ordered by offset. That keeps the finished offsets close together, and so keeps the
  /// commit metadata short.
  bool operator>(const DueEntry& other) const {
    return std::tie(at, offset, ref.version) > std::tie(other.at, other.offset, other.ref.version);
  }
};

/// A priority queue with the earliest entry on top. Most entries come in ascending order. Those join a sorted
/// run, which takes constant time, and only the others go into a heap.
template <typename Time>
class DueHeap {
 public:
  [[nodiscard]] bool empty() const { return run_.empty() && heap_.empty(); }
  [[nodiscard]] const DueEntry<Time>& top() const { return is_run_on_top() ? run_[first_] : heap_.top(); }

  void push(const DueEntry<Time>& entry) {
    if (run_.empty() || entry > run_.back()) return run_.push_back(entry);
    heap_.push(entry);
  }

  void pop() {
    if (!is_run_on_top()) return heap_.pop();
    if (++first_ * 2 < run_.size()) return;
    run_.erase(run_.begin(), run_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
  }

 private:
  [[nodiscard]] bool is_run_on_top() const {
    return heap_.empty() || (!run_.empty() && heap_.top() > run_[first_]);
  }

  std::vector<DueEntry<Time>> run_;
  std::size_t first_ = 0;  ///< The run's entries before this one have been popped.
  std::priority_queue<DueEntry<Time>, std::vector<DueEntry<Time>>, std::greater<>> heap_;
};

}  // namespace tarry::core
