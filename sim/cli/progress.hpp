#pragma once

#include <chrono>
#include <string_view>

namespace tarry::sim {

/// One line on standard error: a bar that is redrawn on a terminal, and a line now and then in a log.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { wipe(); }

  /// `done` is from 0 to 1.
  void show(double done, std::string_view text);
  /// Before anything else is printed.
  void wipe();
  [[nodiscard]] std::chrono::duration<double> elapsed() const { return Clock::now() - started_; }

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point shown_ = started_;
};

}  // namespace tarry::sim
