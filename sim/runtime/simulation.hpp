#pragma once

#include <deque>
#include <functional>
#include <string>

#include "sim/runtime/fiber_scheduler.hpp"
#include "sim/runtime/network.hpp"

namespace tarry::sim {

/// Virtual time, threads and sockets for unmodified code. While `run` is running, the libc calls in libc/
/// act on this instead of the machine. The real process must have no other thread.
class Simulation {
 public:
  explicit Simulation(Seed seed) : seed_{seed}, scheduler_{seed}, network_{scheduler_} {}

  /// Only during `run`.
  [[nodiscard]] static Simulation& current() { return *current_; }

  /// Runs `main` on a fiber, in a process of its own, until it returns. Throws HarnessError.
  void run(std::function<void()> main);

  Host& add_host(std::string name, int instance = 0);
  Process& add_process(Host& host);
  /// Stops its fibers dead and hangs up its sockets. No destructor runs.
  void kill(Process& process);

  [[nodiscard]] Instant now() const { return scheduler_.now(); }
  void sleep_for(Duration length) { scheduler_.sleep_until(after(now(), length)); }
  [[nodiscard]] Random random(std::string_view concern) const { return {seed_, concern}; }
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

/// The process of the running fiber.
inline Process& this_process() { return *FiberScheduler::running()->process; }

}  // namespace tarry::sim
