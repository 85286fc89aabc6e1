#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::sinks {

/// Carries the results of sends from a sink's own threads to the route's thread. It is thread-safe.
class ResultQueue {
 public:
  /// `wake` is called, with the queue's lock held, whenever the queue stops being empty.
  explicit ResultQueue(WakeFn wake) : wake_{std::move(wake)} {}

  void post(core::SendResult result) {
    const std::lock_guard lock{mutex_};
    results_.push_back(std::move(result));
    if (results_.size() == 1) wake_();
  }

  /// Removes and returns all the results, oldest first.
  std::vector<core::SendResult> take() {
    const std::lock_guard lock{mutex_};
    return std::exchange(results_, {});
  }

 private:
  WakeFn wake_;
  std::mutex mutex_;
  std::vector<core::SendResult> results_;
};

}  // namespace tarry::sinks
