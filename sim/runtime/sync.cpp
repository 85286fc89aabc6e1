#include "sim/runtime/sync.hpp"

#include "sim/runtime/simulation.hpp"
#include "sim/runtime/spin.hpp"

namespace tarry::sim {
namespace {

FiberScheduler& scheduler() { return Simulation::current().scheduler(); }

}  // namespace

void Mutex::await_release() { scheduler().wait(waiters_); }
void Mutex::announce_release() { scheduler().wake_all(waiters_); }

void SharedMutex::lock() {
  while (written_ || readers_ > 0) scheduler().wait(waiters_);
  written_ = true;
  ++FiberScheduler::running()->locks_held;
}

void SharedMutex::lock_shared() {
  while (written_) scheduler().wait(waiters_);
  ++readers_;
  ++FiberScheduler::running()->locks_held;
}

void SharedMutex::unlock() {
  --FiberScheduler::running()->locks_held;
  if (!written_) --readers_;
  written_ = false;
  if (waiters_.front() != nullptr) scheduler().wake_all(waiters_);
}

bool Condition::wait(Mutex& mutex, Instant deadline) {
  mutex.unlock();
  bool notified = false;
  if (deadline > scheduler().now()) {
    notified = scheduler().wait(waiters_, deadline);
  } else {
    charge_for_clock_read(scheduler());  // It never blocks, so it may be all that a spinning loop does.
  }
  mutex.lock();
  return notified;
}

void Condition::notify_one() {
  if (Fiber* fiber = waiters_.front()) scheduler().wake(*fiber);
}

void Condition::notify_all() { scheduler().wake_all(waiters_); }

}  // namespace tarry::sim
