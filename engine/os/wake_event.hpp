#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

#include "tarry/config.hpp"

namespace tarry {

/// A callback that tells a sleeping thread that there is something to poll. Other threads call it, possibly
/// while they hold locks, so it must do nothing but signal.
using WakeFn = std::function<void()>;

}  // namespace tarry

namespace tarry::os {

/// Lets one thread sleep until another thread signals it. No signal is lost: one that comes while the thread
/// is awake ends its next sleep at once. Any thread may call `signal`.
class WakeEvent {
 public:
  void signal() {
    const std::lock_guard lock{mutex_};
    if (!std::exchange(signalled_, true)) changed_.notify_one();
  }

  void sleep(Duration at_most) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, at_most, [this] { return signalled_; });
    signalled_ = false;
  }

  void sleep() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return signalled_; });
    signalled_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool signalled_ = false;
};

}  // namespace tarry::os
