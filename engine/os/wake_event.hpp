#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <utility>

#include "tarry/config.hpp"

namespace tarry {

/// Wakes a thread that polls. It is called on other threads, perhaps with their locks held, so it may signal
/// and nothing more.
using WakeFn = std::function<void()>;

}  // namespace tarry

namespace tarry::os {

/// Lets one thread sleep until others have something for it. A ring while it is awake ends its next sleep.
class WakeEvent {
 public:
  void signal() {
    const std::lock_guard lock{mutex_};
    if (!std::exchange(rung_, true)) changed_.notify_one();
  }

  void sleep(Duration at_most) {
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, at_most, [this] { return rung_; });
    rung_ = false;
  }

  void sleep() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [this] { return rung_; });
    rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

}  // namespace tarry::os
