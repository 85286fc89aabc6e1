#pragma once

namespace tarry::sim {

struct Fiber;

/// Blocked fibers, oldest first. Zeroed memory is an empty one, so it can live inside a pthread object.
class WaitQueue {
 public:
  [[nodiscard]] Fiber* front() const { return front_; }
  void push(Fiber& fiber);
  void remove(Fiber& fiber);

 private:
  Fiber* front_ = nullptr;
};

}  // namespace tarry::sim
