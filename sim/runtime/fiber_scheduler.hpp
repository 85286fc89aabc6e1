#pragma once

#include <boost/intrusive/set.hpp>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <queue>
#include <string>
#include <vector>

#include "sim/runtime/fiber.hpp"

namespace tarry::sim {

class StackPool;

/// The callback of a timer. The scheduler calls `on_timer` outside any fiber, so `on_timer` must not block.
class TimerTarget {
 public:
  virtual void on_timer(std::uint64_t token) = 0;

 protected:
  TimerTarget() = default;
  ~TimerTarget() = default;
};

/// Ties a simulation's clock to the world outside. The scheduler calls it outside any fiber, when none can
/// run.
class Pacer {
 public:
  /// Waits for `deadline`, or for something to happen outside, and returns the time then.
  virtual Instant wait_until(Instant deadline) = 0;
  /// Passes things between the simulation and the outside, after the clock has moved and the timers have
  /// fired.
  virtual void exchange() = 0;

 protected:
  Pacer() = default;
  ~Pacer() = default;
};

/// Runs the fibers of a simulation, and keeps its virtual time.
///
/// The scheduler repeats one step on the single real thread. If any fiber is runnable, the scheduler picks
/// one at random and runs it until it blocks or finishes. If none is, the scheduler moves the clock to the
/// earliest timer and fires every timer that is due, which usually wakes some fiber.
///
/// This has three consequences:
///
/// - The seed decides the order of the fibers, so the same seed repeats a run and another seed tries another
///   interleaving.
/// - Computation takes no virtual time, and waiting takes no real time.
/// - The simulator's own fibers switch only where they block, so their code needs no locks. Those of an
///   instance may also switch at locks and sends (see `maybe_switch`). A run cannot find a data race in the
///   code between two such points.
class FiberScheduler final {
 public:
  explicit FiberScheduler(Seed seed);
  FiberScheduler(const FiberScheduler&) = delete;
  FiberScheduler& operator=(const FiberScheduler&) = delete;
  /// Abandons unfinished fibers, as if their process were killed. Nothing on their stacks is destroyed.
  ~FiberScheduler();

  /// The fiber that is running. Null outside any fiber, where calls to libc are not simulated.
  [[nodiscard]] static Fiber* running() { return running_; }
  [[nodiscard]] Instant now() const { return now_; }

  /// Creates a runnable fiber. It does not start before the calling fiber blocks or finishes.
  Fiber& spawn(Process& process, std::string name, std::function<void()> body);
  /// Runs fibers until `root` has finished. Throws HarnessError after a call of `fail`, if an exception
  /// escapes from a fiber, or if every fiber is blocked and no timer is set (a deadlock).
  void run_until_finished(const Fiber& root);
  /// Ends the run with a HarnessError. Call it from a fiber. It throws nothing there, so it is safe below C
  /// code.
  [[noreturn]] void fail(const std::string& reason);

  /// Suspends the running fiber. Returns true when the fiber is woken, or false when `deadline` comes first.
  bool block(Instant deadline);
  /// Like `block`, but the fiber waits in `queue`, where other fibers can find and wake it.
  bool wait(WaitQueue& queue, Instant deadline = never);
  /// By the seed's choice, lets the other runnable fibers go first, as a kernel may at any time. It does
  /// nothing outside an instance, or while the fiber holds a lock, which may be one that all processes share.
  void maybe_switch() {
    if (running_->locks_held > 0) return;
    running_->has_woken_another = false;
    if (!runnable_.empty() && running_->process->host->instance != 0) switch_by_chance();
  }
  void sleep_until(Instant time) { block(time); }
  /// Makes a blocked fiber runnable, and does nothing to any other. The caller keeps running.
  void wake(Fiber& fiber);
  void wake_all(WaitQueue& queue);

  /// Calls `target.on_timer(token)` at `time`. Timers for the same time fire in the order in which they were
  /// set. A timer cannot be cancelled, so `target` must live until it fires or the run ends.
  void set_timer(Instant time, TimerTarget& target, std::uint64_t token);

  /// Without a pacer, the clock jumps straight to the next timer.
  void set_pacer(Pacer& pacer) { pacer_ = &pacer; }

  /// The process's fibers never run again. `Simulation::kill` also closes its sockets.
  void kill(Process& process);
  /// Acts like SIGSTOP: the process's fibers do not run until each `freeze` has had its `thaw`. Time still
  /// passes, and bytes still arrive at the process's sockets.
  static void freeze(Process& process) { ++process.freeze_count; }
  void thaw(Process& process);

  /// A count that rises whenever virtual time advances. The watchdog reads it from a signal handler.
  [[nodiscard]] static std::uint64_t progress() { return progress_; }

 private:
  struct Context;
  struct Timer {
    Instant time;
    std::uint64_t sequence;  ///< Breaks ties between timers for the same time.
    TimerTarget* target;
    std::uint64_t token;

    bool operator>(const Timer& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };

  struct HasEarlierDeadline {
    bool operator()(const Fiber& one, const Fiber& other) const { return one.deadline < other.deadline; }
  };

  void advance_time();
  void run_next_fiber();
  void switch_by_chance();
  /// Switches from the running fiber back to the scheduler's loop.
  void suspend();

  static inline Fiber* running_ = nullptr;
  static inline std::uint64_t progress_ = 0;

  Random run_order_;
  Random switches_;
  std::uint64_t chances_per_switch_;  ///< Some bugs need many switches, and others a long stretch without.
  Instant now_{};
  Pacer* pacer_ = nullptr;
  std::unique_ptr<StackPool> stacks_;
  std::vector<std::unique_ptr<Context>> contexts_;  ///< Indexed by fiber id.
  std::vector<Fiber*> runnable_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::uint64_t timers_set_ = 0;
  /// The fibers that are blocked with a timeout. Most are woken sooner, and leave this set then.
  boost::intrusive::multiset<
      Fiber, boost::intrusive::compare<HasEarlierDeadline>,
      boost::intrusive::member_hook<Fiber, decltype(Fiber::by_deadline), &Fiber::by_deadline>>
      deadlines_;
  std::exception_ptr failure_;  ///< Once set, it ends the run.
};

}  // namespace tarry::sim
