#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <queue>
#include <string>
#include <vector>

#include "sim/runtime/fiber.hpp"

namespace tarry::sim {

/// Something that the scheduler calls at a set time, outside any fiber. It must not block.
class TimerTarget {
 public:
  virtual void on_timer(std::uint64_t token) = 0;

 protected:
  TimerTarget() = default;
  ~TimerTarget() = default;
};

/// Runs fibers one at a time, in an order that the seed picks. Time stands still while any can run, and
/// then jumps to the next timer.
class FiberScheduler final : TimerTarget {
 public:
  explicit FiberScheduler(Seed seed);
  FiberScheduler(const FiberScheduler&) = delete;
  FiberScheduler& operator=(const FiberScheduler&) = delete;
  /// Unfinished fibers are abandoned as in a killed process: nothing on their stacks is destroyed.
  ~FiberScheduler();

  /// Null outside a fiber, where every libc call is the real one.
  [[nodiscard]] static Fiber* running() { return running_; }
  [[nodiscard]] Instant now() const { return now_; }

  Fiber& spawn(Process& process, std::string name, std::function<void()> body);
  /// Returns when `root` does. Throws HarnessError on `fail`, a deadlock, or an exception that left a fiber.
  void run_until_finished(const Fiber& root);
  /// Ends the run from within a fiber.
  [[noreturn]] void fail(const std::string& reason);

  /// Suspends the running fiber until it is woken, and then returns true, or until `deadline`.
  bool block(Instant deadline);
  bool wait(WaitQueue& queue, Instant deadline = never);
  void sleep_until(Instant time) { block(time); }
  void wake(Fiber& fiber);
  void wake_all(WaitQueue& queue);

  void set_timer(Instant time, TimerTarget& target, std::uint64_t token);

  void kill(Process& process);
  static void freeze(Process& process) { ++process.freezes; }
  void thaw(Process& process);

  /// Rises whenever time moves. For the watchdog, which reads it from a signal handler.
  [[nodiscard]] static std::uint64_t progress() { return progress_; }

 private:
  struct Context;
  struct Timer {
    Instant time;
    std::uint64_t order;
    TimerTarget* target;
    std::uint64_t token;

    bool operator>(const Timer& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  void on_timer(std::uint64_t token) override;
  void advance_time();
  void run_one();
  void suspend();

  static inline Fiber* running_ = nullptr;
  static inline std::uint64_t progress_ = 0;

  Random order_;
  Instant now_{};
  std::vector<std::unique_ptr<Context>> contexts_;
  std::vector<Fiber*> ready_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::uint64_t timers_set_ = 0;
  std::exception_ptr failure_;
};

}  // namespace tarry::sim
