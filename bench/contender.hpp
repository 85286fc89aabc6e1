#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/course.hpp"
#include "sim/base/child_process.hpp"

namespace tarry::bench {

/// What the peers are tuned for. Tarry always runs with its defaults.
enum class Goal : std::uint8_t { throughput, latency };

/// A program that runs a course of its own.
class Contender {
 public:
  /// The name is "tarry", "tarry-exactly-once", "tarry-schedule", "copy-loop", "pause-seek", "spring",
  /// "tarry-handler" or "parallel-consumer".
  Contender(const std::string& brokers, std::string name, Duration delay, Goal goal = Goal::throughput);

  /// Kills the process, if there is one, and starts another.
  void restart();
  void stop();
  void signal(int number) const { process_->signal(number); }
  /// As `bench::await`, but throws as soon as the process ends.
  void await(const std::function<bool()>& holds);

  [[nodiscard]] bool is_tarry() const { return name.starts_with("tarry"); }
  [[nodiscard]] bool has_target() const { return name != "tarry-handler" && name != "parallel-consumer"; }
  /// Since it was last started.
  [[nodiscard]] bool has_logged(std::string_view text) const {
    return log_.text().find(text, log_start_) != std::string::npos;
  }
  [[nodiscard]] Seconds cpu_time() const;
  [[nodiscard]] double peak_bytes() const;

  const std::string name;
  Course course;

 private:
  sim::MemoryFile log_;
  std::size_t log_start_ = 0;
  sim::MemoryFile config_;
  std::vector<std::string> command_;
  std::unique_ptr<sim::ChildProcess> process_;
};

}  // namespace tarry::bench
