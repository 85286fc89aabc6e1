#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "sim/runtime/fiber_scheduler.hpp"
#include "sim/runtime/network.hpp"

namespace tarry::sim {

/// Runs unmodified code, such as the engine and librdkafka, deterministically and in virtual time. Start here
/// to understand the runtime.
///
/// A program behaves differently from one execution to the next because of its threads, clocks, network and
/// random numbers. The runtime replaces all four, so that a run depends only on its seed:
///
/// - Each thread becomes a fiber. One fiber runs at a time, and the seed picks which (fiber_scheduler.hpp).
/// - The clocks show virtual time, which jumps ahead whenever every fiber is blocked. An hour's sleep
///   therefore takes no real time. Code that waits without blocking needs special care (spin_detection.hpp).
/// - Sockets are buffers in memory, with simulated latency and cuts (network.hpp).
/// - Random numbers come from streams that are derived from the seed.
///
/// The code under test does not know any of this. It calls libc as usual, and the program's own definitions
/// of those functions redirect the calls here (libc/interpose.hpp). Other programs run as traced children,
/// whose system calls lead here (traced/tracer.hpp).
///
/// Only one simulation can run at a time, and the real process must have no other thread while it does. The
/// simulation owns its hosts, processes, fibers and sockets, and references to them stay valid until it is
/// destroyed.
class Simulation {
 public:
  explicit Simulation(Seed seed) : seed_{seed}, scheduler_{seed}, network_{scheduler_, seed} {}

  /// The simulation that is running. Call this only during `run`.
  [[nodiscard]] static Simulation& current() { return *current_; }

  /// Runs `main` on a fiber, in a new process, and returns when `main` does. Fibers that are unfinished then
  /// are abandoned. Throws HarnessError if the run deadlocks or spins, or if an exception escapes from any
  /// fiber.
  void run(std::function<void()> main);

  Host& add_host(std::string name, int instance = 0);
  /// Creates a process with no fibers. To restart a program, add another process to the same host.
  Process& add_process(Host& host);
  /// Acts like SIGKILL: the process's fibers never run again, no destructor runs, and its sockets are closed.
  void kill(Process& process);

  [[nodiscard]] Instant now() const { return scheduler_.now(); }
  /// Blocks the running fiber.
  void sleep_for(Duration length) { scheduler_.sleep_until(after(now(), length)); }
  /// A stream of random numbers that depends only on the seed and the name. Give each use a name of its own,
  /// so that more draws from one stream do not change the others.
  [[nodiscard]] Random random(std::string_view stream_name) const { return {seed_, stream_name}; }
  FiberScheduler& scheduler() { return scheduler_; }
  Network& network() { return network_; }

 private:
  static inline Simulation* current_ = nullptr;

  Seed seed_;
  std::deque<Host> hosts_;
  std::deque<Process> processes_;
  FiberScheduler scheduler_;
  Network network_;
};

/// The running simulation's virtual time.
inline Instant now() { return Simulation::current().now(); }

/// The process of the running fiber.
inline Process& this_process() { return *FiberScheduler::running()->process; }

}  // namespace tarry::sim
