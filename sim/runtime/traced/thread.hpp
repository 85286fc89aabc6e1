#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "sim/runtime/fiber.hpp"
#include "sim/runtime/traced/tracee.hpp"

namespace tarry::sim::traced {

class ThreadGroup;

/// One thread of a traced program, and the fiber that runs it. The fiber lets the thread run to its next
/// stop, deals with that, and repeats. Like any fiber it is switched out only where it blocks.
class Thread {
 public:
  enum class WaitEnd : std::uint8_t { ready, timed_out, interrupted };

  struct FutexWait {
    Address address;
    std::uint32_t bits;
    std::uint64_t turn;  ///< Waiters are woken in this order.
  };

  /// Spawns the fiber.
  Thread(ThreadGroup& process, const Tracee& tracee, int id);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() = default;

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] ThreadGroup& process() const { return *process_; }
  Tracee& tracee() { return tracee_; }

  /// Blocks until `is_ready`, which is asked again after each `wake` and each change of a watched file. A
  /// signal interrupts the wait. A thread whose wait has no time to last is treated as by `yield`.
  WaitEnd wait(const std::function<bool()>& is_ready, Instant deadline = never);
  void wait_uninterruptibly(const std::function<bool()>& is_ready);
  void wake();

  // Virtual time passes only when every thread is blocked. So a thread that waits by trying again and again
  // is put to sleep, for longer each time. These three tell it from a thread that is working.

  /// The thread has found nothing to do.
  void yield();
  /// The thread has used up its free reads of the clock.
  void note_clock_reads();
  /// The thread has sent or received something.
  void note_progress() { time_slept_ = {}; }

  /// The thread is gone. Its fiber finishes when it next runs.
  void end();
  /// Ends the run with an error that names the place. `what` completes "the program ...".
  [[noreturn]] void refuse(const std::string& what) const;

  std::optional<FutexWait> futex_wait;
  Address clear_on_exit = 0;  ///< See set_tid_address(2).
  /// The signal that has come since the thread last ran, and that it will handle. Zero if there is none.
  int interrupted_by = 0;
  /// Replaces the thread's mask during a wait such as `sigsuspend`.
  std::optional<std::uint64_t> mask_while_waiting;
  std::uint64_t awaited_signals = 0;  ///< Those of its `sigtimedwait`.

 private:
  void run();
  void run_to_next_stop();
  void handle_call();
  void handle_signal(int signal);
  void block(Instant deadline);
  /// Sleeps for this fraction of the time that it has slept since it last did or waited for something.
  void sleep_for_fraction(int divisor, Duration shortest);
  [[nodiscard]] std::string explain_stall();

  ThreadGroup* process_;
  Tracee tracee_;
  int id_;
  Fiber* fiber_;
  bool has_ended_ = false;
  std::int64_t free_clock_reads_ = 0;
  std::uint64_t calls_since_wait_ = 0;
  Duration time_slept_{};
};

}  // namespace tarry::sim::traced
