#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "engine/core/send.hpp"
#include "engine/os/alarm.hpp"

namespace tarry::sinks {

/// Carries results from a sink's threads to its route's.
class Outbox {
 public:
  explicit Outbox(Doorbell doorbell) : doorbell_{std::move(doorbell)} {}

  void post(core::Result result) {
    const std::lock_guard lock{mutex_};
    results_.push_back(std::move(result));
    if (results_.size() == 1) doorbell_();
  }

  std::vector<core::Result> take() {
    const std::lock_guard lock{mutex_};
    return std::exchange(results_, {});
  }

 private:
  Doorbell doorbell_;
  std::mutex mutex_;
  std::vector<core::Result> results_;
};

}  // namespace tarry::sinks
