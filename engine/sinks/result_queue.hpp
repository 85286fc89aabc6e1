#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "engine/core/dispatch/send.hpp"
#include "engine/os/wake_event.hpp"

namespace tarry::sinks {

/// Carries results from a sink's threads to its route's.
class ResultQueue {
 public:
  explicit ResultQueue(WakeFn wake) : wake_{std::move(wake)} {}

  void post(core::SendResult result) {
    const std::lock_guard lock{mutex_};
    results_.push_back(std::move(result));
    if (results_.size() == 1) wake_();
  }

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
