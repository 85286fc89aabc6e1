#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/bench_topics.hpp"
#include "sim/base/child_process.hpp"
#include "sim/base/memory_file.hpp"

namespace tarry::bench {

/// What a baseline's settings are tuned for. Tarry always runs with its defaults.
enum class Tuning : std::uint8_t { throughput, latency };

/// One program that the benchmark measures: Tarry in some configuration, or a baseline.
///
/// A candidate runs as a child process, on topics of its own. The constructor creates the topics and starts
/// the process. The destructor kills the process and deletes the topics.
class Candidate {
 public:
  /// `name` chooses the program. It is "tarry", "tarry-exactly-once", "tarry-schedule", "copy-loop",
  /// "acknowledged-loop", "pause-seek", "spring", "tarry-handler" or "parallel-consumer". Each of Tarry's
  /// `routes` forwards the whole source.
  Candidate(const std::string& brokers, std::string name, Duration delay, Tuning tuning = Tuning::throughput,
            int routes = 1, Shape shape = {});

  /// Kills the process, if there is one, and starts a new one.
  void restart();
  /// Sends SIGTERM, and waits for the process to end.
  void stop();
  void signal(int number) const { process_->signal(number); }
  /// Like `bench::wait_until`, but also throws std::runtime_error as soon as the process ends.
  void wait_until(const std::function<bool()>& condition);

  [[nodiscard]] bool is_tarry() const { return name.starts_with("tarry"); }
  /// False for the candidates that call a handler and write to no topic.
  [[nodiscard]] bool has_target() const { return name != "tarry-handler" && name != "parallel-consumer"; }
  /// Whether the process has logged this text since it was last started.
  [[nodiscard]] bool has_logged(std::string_view text) const {
    return log_.text().find(text, log_start_) != std::string::npos;
  }
  [[nodiscard]] Seconds cpu_time() const;
  /// The highest resident memory of the running process.
  [[nodiscard]] double peak_bytes() const;
  [[nodiscard]] double threads() const { return count_entries("task"); }
  [[nodiscard]] double descriptors() const { return count_entries("fd"); }

  const std::string name;
  BenchTopics topics;

 private:
  /// In one of the process's folders under /proc.
  [[nodiscard]] double count_entries(const char* folder) const;

  sim::MemoryFile log_;
  std::size_t log_start_ = 0;
  sim::MemoryFile config_;
  std::vector<std::string> command_;
  std::unique_ptr<sim::ChildProcess> process_;
};

}  // namespace tarry::bench
