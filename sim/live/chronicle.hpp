#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>

#include "props/history.hpp"
#include "sim/runtime/time.hpp"

namespace tarry::sim {

/// A live run's clock and history, for any thread. The run begins when it is made.
class Chronicle {
 public:
  [[nodiscard]] Duration wall_at_start() const { return start_.time_since_epoch(); }
  [[nodiscard]] Instant now() const {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now() - start_);
  }

  void write(props::Event event) {
    const std::lock_guard lock{mutex_};
    history_.push_back(std::move(event));
  }

  /// In order of time. Events of one time keep the order in which they were written.
  props::History finish() {
    const std::lock_guard lock{mutex_};
    std::ranges::stable_sort(history_, {}, [](const props::Event& event) {
      return std::visit([](const auto& each) { return each.t; }, event);
    });
    return std::move(history_);
  }

 private:
  std::chrono::sys_time<std::chrono::milliseconds> start_ =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::mutex mutex_;
  props::History history_;
};

}  // namespace tarry::sim
