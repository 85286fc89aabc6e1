#pragma once

#include <functional>

#include "sim/run/fork_pool.hpp"
#include "sim/run/result.hpp"
#include "sim/run/run_request.hpp"

namespace tarry::sim {

/// Carries out simulated runs in parallel, each in a forked process of its own.
///
/// Results arrive in the order of the requests. A run that crashes or hangs gives the verdict `error`. The
/// callbacks are called from this class's methods, and must not request runs. The destructor kills the runs
/// that have not finished. Not thread-safe.
class Runner {
 public:
  using ResultCallback = std::function<void(const Result&)>;

  /// At most `jobs` runs go on at once. `while_waiting` is called every few milliseconds during any wait.
  explicit Runner(std::size_t jobs, std::function<void()> while_waiting = {})
      : pool_{jobs, std::move(while_waiting)} {}

  /// Starts the run, after waiting for a free job if necessary.
  void run_once(RunRequest request, ResultCallback on_result);
  /// Tests determinism by repeating the run on a scrambled heap. If the digests differ, the result is an
  /// error that shows the first difference. Both traces are then saved in files whose paths start with
  /// `trace_prefix`, unless that is empty.
  void run_twice(RunRequest request, const std::filesystem::path& trace_prefix, ResultCallback on_result);
  /// Waits for one process to end, which may give no result yet. Some run must be under way.
  void wait_for_progress() { pool_.reap_one(); }
  /// Waits for every result.
  void finish() { pool_.drain(); }

 private:
  ForkPool pool_;
};

}  // namespace tarry::sim
