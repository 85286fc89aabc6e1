#pragma once

#include <cstdint>

#include "sim/runtime/fiber_scheduler.hpp"

// Locks for fibers. Zeroed memory is an unlocked one, so each lives inside the pthread object that it
// stands in for, and needs no table to be found in.
namespace tarry::sim {

/// Always recursive, as librdkafka needs of some.
class Mutex {
 public:
  void lock() {
    while (!try_lock()) await_release();
  }

  [[nodiscard]] bool try_lock() {
    Fiber* self = FiberScheduler::running();
    if (owner_ != nullptr && owner_ != self) return false;
    owner_ = self;
    ++depth_;
    ++self->locks_held;
    return true;
  }

  void unlock() {
    if (owner_ == nullptr) return;  // The KIP-848 mock unlocks a mutex that it does not hold.
    --owner_->locks_held;
    if (--depth_ > 0) return;
    owner_ = nullptr;
    if (waiters_.front() != nullptr) announce_release();
  }

 private:
  void await_release();
  void announce_release();

  Fiber* owner_ = nullptr;
  WaitQueue waiters_;
  [[maybe_unused]] std::int32_t glibc_kind_ = 0;  ///< The real pthread_mutex_init writes here.
  std::int32_t depth_ = 0;
};

class SharedMutex {
 public:
  void lock();
  void lock_shared();
  void unlock();

 private:
  WaitQueue waiters_;
  std::int32_t readers_ = 0;
  bool written_ = false;
};

class Condition {
 public:
  /// False if the deadline came first.
  bool wait(Mutex& mutex, Instant deadline);
  void notify_one();
  void notify_all();

 private:
  WaitQueue waiters_;
};

}  // namespace tarry::sim
