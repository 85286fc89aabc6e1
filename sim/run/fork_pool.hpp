#pragma once

#include <sys/types.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace tarry::sim {

/// Runs jobs in forked children, several at a time, and gives their outcomes in the order of submission.
/// Each starts from the parent's memory, its crash harms no other, and none outlives the pool or the parent.
class ForkPool {
 public:
  struct Outcome {
    bool finished;     ///< False if it threw, crashed or spun.
    std::string text;  ///< What the job returned, or else what went wrong.
  };
  using Job = std::function<std::string()>;
  using Receiver = std::function<void(Outcome)>;

  /// `while_waiting` is called every few milliseconds.
  explicit ForkPool(std::size_t at_once, std::function<void()> while_waiting = {})
      : at_once_{at_once}, while_waiting_{std::move(while_waiting)} {}
  ForkPool(const ForkPool&) = delete;
  ForkPool& operator=(const ForkPool&) = delete;
  ~ForkPool();

  /// Waits for room first. Receivers are called from here and from `drain`, and must not submit.
  void submit(const Job& job, Receiver receiver);
  void drain();

 private:
  struct Child {
    pid_t pid;
    int output;
    Receiver receiver;
    std::optional<Outcome> outcome{};
  };

  void reap_one();
  void await_an_end() const;

  std::size_t at_once_;
  std::function<void()> while_waiting_;
  std::size_t running_ = 0;
  std::deque<Child> children_;
};

/// The cores that this process may use.
std::size_t available_cores();

}  // namespace tarry::sim
