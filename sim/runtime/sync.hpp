#pragma once

#include <array>
#include <cstdint>

#include "sim/runtime/fiber_scheduler.hpp"

// Mutexes and condition variables for fibers. A real lock would block the one real thread, and with it every
// fiber. These block only the calling fiber. Use them only on a fiber.
//
// Zeroed memory is a valid, unlocked object of each class. So libc/locks.cpp can keep each one inside the
// pthread or C11 object that it replaces, and needs no table from addresses to locks.
namespace tarry::sim {

/// A mutex that is always recursive, because librdkafka needs some of its mutexes to be.
class Mutex {
 public:
  void lock() {
    while (!try_lock()) wait_for_unlock();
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
    // As with a real mutex, unlocking one that nobody holds does no harm.
    if (owner_ == nullptr) return;
    --owner_->locks_held;
    if (--depth_ > 0) return;
    owner_ = nullptr;
    if (waiters_.front() != nullptr) wake_waiters();
  }

 private:
  void wait_for_unlock();
  void wake_waiters();

  Fiber* owner_ = nullptr;
  WaitQueue waiters_;
  /// Padding. `pthread_mutex_init` is not replaced, and the real one writes the mutex's kind at this offset.
  [[maybe_unused]] std::int32_t glibc_kind_ = 0;
  std::int32_t depth_ = 0;  ///< How many times the owner has locked the mutex.
};

/// A read-write lock. A waiting writer does not hold back new readers.
class SharedMutex {
 public:
  void lock();
  void lock_shared();
  /// Releases either kind of lock, as `pthread_rwlock_unlock` does.
  void unlock();

 private:
  /// Padding. A library may have used the real lock before the run, which leaves these bytes set.
  [[maybe_unused]] std::array<std::uint32_t, 4> glibc_phase_{};
  WaitQueue waiters_;
  std::int32_t readers_ = 0;
  bool has_writer_ = false;
};

/// A condition variable whose deadlines are in virtual time.
class Condition {
 public:
  /// Releases `mutex`, waits for a notification, and locks `mutex` again. Returns false if the deadline came
  /// first.
  bool wait(Mutex& mutex, Instant deadline);
  void notify_one();
  void notify_all();

 private:
  WaitQueue waiters_;
};

}  // namespace tarry::sim
