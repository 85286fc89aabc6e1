#include "sim/runtime/sync.hpp"

#include "sim/runtime/simulation.hpp"
#include "sim/runtime/spin_detection.hpp"

namespace tarry::sim {
namespace {

FiberScheduler& scheduler() { return Simulation::current().scheduler(); }

void note_waking(const WaitQueue& waiters) {
  if (waiters.front() != nullptr) FiberScheduler::running()->has_woken_another = true;
}

void wake_all(WaitQueue& waiters) {
  note_waking(waiters);
  scheduler().wake_all(waiters);
}

}  // namespace

void Mutex::wait_for_unlock() { scheduler().wait(waiters_); }
void Mutex::wake_waiters() { wake_all(waiters_); }

void SharedMutex::lock() {
  while (has_writer_ || readers_ > 0) scheduler().wait(waiters_);
  has_writer_ = true;
  ++FiberScheduler::running()->locks_held;
}

void SharedMutex::lock_shared() {
  while (has_writer_) scheduler().wait(waiters_);
  ++readers_;
  ++FiberScheduler::running()->locks_held;
}

void SharedMutex::unlock() {
  --FiberScheduler::running()->locks_held;
  if (!has_writer_) --readers_;
  has_writer_ = false;
  if (waiters_.front() != nullptr) wake_all(waiters_);
}

bool Condition::wait(Mutex& mutex, Instant deadline) {
  mutex.unlock();
  bool notified = false;
  if (deadline > scheduler().now()) {
    notified = scheduler().wait(waiters_, deadline);
  } else {
    // A wait whose deadline has passed does not block, so a loop of such waits is a spin.
    advance_if_spinning(scheduler());
  }
  mutex.lock();
  return notified;
}

void Condition::notify_one() {
  note_waking(waiters_);
  if (Fiber* fiber = waiters_.front()) scheduler().wake(*fiber);
}

void Condition::notify_all() { wake_all(waiters_); }

}  // namespace tarry::sim
