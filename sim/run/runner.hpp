#pragma once

#include <functional>

#include "sim/run/fork_pool.hpp"
#include "sim/run/run.hpp"

namespace tarry::sim {

/// Gives each run a process of its own. Results come in the order of the requests.
class Runner {
 public:
  using Receiver = std::function<void(const Result&)>;

  explicit Runner(std::size_t jobs, std::function<void()> while_waiting = {})
      : pool_{jobs, std::move(while_waiting)} {}

  void run_once(const RunRequest& request, Receiver receiver);
  /// The second time on a scrambled heap. If the two differ, the result is an error that shows where, and
  /// both traces are kept in files whose names start with `traces`, unless that is empty.
  void run_twice(const RunRequest& request, const std::filesystem::path& traces, Receiver receiver);
  /// Waits for every result.
  void finish() { pool_.drain(); }

 private:
  ForkPool pool_;
};

}  // namespace tarry::sim
