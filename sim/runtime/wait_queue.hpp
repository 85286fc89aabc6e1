#pragma once

namespace tarry::sim {

struct Fiber;

/// A list of blocked fibers, oldest first. Fibers enter it through `FiberScheduler::wait`, and leave it when
/// they are woken.
///
/// The list is circular and is linked through the fibers themselves, so the queue is a single pointer and
/// zeroed memory is an empty queue. That lets it live inside a pthread object (see sync.hpp).
class WaitQueue {
 public:
  /// Null if the queue is empty.
  [[nodiscard]] Fiber* front() const { return front_; }
  void push(Fiber& fiber);
  void remove(Fiber& fiber);

 private:
  Fiber* front_ = nullptr;
};

}  // namespace tarry::sim
