#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <mutex>

#include "props/history/history.hpp"
#include "sim/base/time.hpp"

namespace tarry::sim {

/// Collects the history of a live run, and is that run's clock. The run's time starts when the writer is
/// created. Thread-safe.
class HistoryWriter {
 public:
  /// The wall clock when the run began, since the Unix epoch.
  [[nodiscard]] Duration wall_at_start() const { return start_.time_since_epoch(); }
  [[nodiscard]] Instant now() const {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now() - start_);
  }

  void write(props::Event event) {
    const std::lock_guard lock{mutex_};
    events_.push_back(std::move(event));
  }

  /// Takes all the events out, sorted by time. Events with the same time keep the order in which they were
  /// written.
  props::History finish() {
    const std::lock_guard lock{mutex_};
    props::History history{std::make_move_iterator(events_.begin()), std::make_move_iterator(events_.end())};
    events_.clear();
    std::ranges::stable_sort(history, {}, props::time_of);
    return history;
  }

 private:
  std::chrono::sys_time<std::chrono::milliseconds> start_ =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  std::mutex mutex_;
  std::deque<props::Event> events_;  ///< A vector would block the writers while it reallocated.
};

}  // namespace tarry::sim
