#pragma once

#include <array>
#include <csignal>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/runtime/traced/open_file.hpp"
#include "sim/runtime/traced/thread.hpp"
#include "sim/runtime/traced/timer.hpp"

namespace tarry::sim::traced {

class Program;

/// One real process of a program. It has Linux's name for that, because a Process is the simulation's.
class ThreadGroup {
 public:
  /// The start of the kernel's `struct sigaction`.
  struct SignalAction {
    Address handler = 0;
    std::uint64_t flags = 0;
  };

  /// The process inherits from its parent as in `fork`. The program's first process has no parent.
  ThreadGroup(Program& program, ThreadGroup* parent, pid_t real_id);
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;
  ~ThreadGroup() = default;

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] ThreadGroup* parent() const { return parent_; }
  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] pid_t real_id() const { return real_id_; }

  /// Gives the thread a fiber, on which it will run.
  Thread& add_thread(const Tracee& tracee, int id);
  /// Lets one of several threads carry out its `exit` call.
  void end_thread(Thread& thread);
  /// Those that are alive, oldest first.
  [[nodiscard]] const std::vector<Thread*>& threads() const { return live_threads_; }

  /// Kills the process, unless it is exiting already, and waits until it is gone. Does nothing the second
  /// time.
  void end(int status);
  /// As `wait` gives it. Empty while the process is alive.
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }

  /// Null if the descriptor is a real file's, or is not open.
  [[nodiscard]] std::shared_ptr<OpenFile> file(int descriptor) const;
  /// Lets a parent go on that has called `vfork`.
  void release_parent();

  std::map<int, std::shared_ptr<OpenFile>> descriptors;
  std::array<SignalAction, NSIG> signal_actions{};
  std::map<int, Timer*> timers;  ///< By the id that the process knows.
  int process_group;
  bool was_waited_for = false;
  Thread* vfork_parent = nullptr;

 private:
  Program* program_;
  ThreadGroup* parent_;
  int id_;
  pid_t real_id_;
  std::deque<Thread> all_threads_;
  std::vector<Thread*> live_threads_;
  std::optional<int> exit_status_;
};

}  // namespace tarry::sim::traced
