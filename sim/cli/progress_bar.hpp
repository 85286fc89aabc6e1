#pragma once

#include <chrono>
#include <string_view>

namespace tarry::sim {

/// Shows the progress of a command on standard error. On a terminal it redraws a bar in place, at most ten
/// times a second. Otherwise, as in a CI log, it prints a line of text at most every 10 s.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `done` is the finished fraction of the work, from 0 to 1.
  void show(double done, std::string_view text);
  /// Erases the bar. Call this before printing anything else. The next `show` draws the bar again.
  void clear();
  [[nodiscard]] std::chrono::duration<double> elapsed() const { return Clock::now() - started_; }

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};

}  // namespace tarry::sim
