#pragma once

#include <sys/types.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "sim/base/memory_file.hpp"

namespace tarry::sim {

/// Runs jobs in forked child processes, several at a time, and reports their outcomes in order of submission.
///
/// Each child starts with a copy of the parent's memory, so a job that crashes harms no other. No child
/// outlives the pool or the parent. The pool reaps any child of the process, so the process should have no
/// others. Not thread-safe. A failed system call is thrown as an exception, and any wait may throw
/// Interrupted.
class ForkPool {
 public:
  struct Outcome {
    bool finished;     ///< False if the job threw, crashed, exited, or was stuck in a busy loop.
    std::string text;  ///< What the job returned, or else what went wrong.
  };
  using Job = std::function<std::string()>;
  using OutcomeCallback = std::function<void(Outcome)>;

  /// `while_waiting` is called every few milliseconds while the pool waits for a child.
  explicit ForkPool(std::size_t max_running, std::function<void()> while_waiting = {})
      : max_running_{max_running}, while_waiting_{std::move(while_waiting)} {}
  ForkPool(const ForkPool&) = delete;
  ForkPool& operator=(const ForkPool&) = delete;
  ~ForkPool();

  /// Starts the job, after waiting for a free slot if necessary. Callbacks are called from here and from
  /// `drain`, and must not submit jobs.
  void submit(const Job& job, OutcomeCallback on_outcome);
  /// Waits for every outcome.
  void drain();
  /// Waits for one job to end. Some job must be running.
  void reap_one();

 private:
  struct Child {
    pid_t pid;
    std::unique_ptr<const MemoryFile> output;  ///< For the text of the outcome.
    OutcomeCallback on_outcome;
    std::optional<Outcome> outcome{};
  };

  void await_any_exit() const;

  std::size_t max_running_;
  std::function<void()> while_waiting_;
  std::size_t running_ = 0;
  std::deque<Child> children_;
};

/// The number of cores that this process may use.
std::size_t available_cores();

}  // namespace tarry::sim
