#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

/// Injects and heals a scenario's faults in order of time, in a simulated or a live run.
///
/// The schedule never waits. Its owner waits until `next_step_time` and then calls `step`. The testbed's
/// callbacks refer to the injected faults, so keep the schedule until the run has ended. Not thread-safe.
class FaultSchedule {
 public:
  explicit FaultSchedule(Testbed& testbed) : testbed_{&testbed} {}

  /// When the next fault should begin or heal, or `never` if nothing is left to do.
  [[nodiscard]] Instant next_step_time() const;
  /// Injects or heals one fault. If one fault heals at the time at which another begins, healing comes first.
  void step();

  /// The injected faults that never took effect, each as text such as "crash at 10s".
  [[nodiscard]] std::vector<std::string> ineffective_faults() const;

 private:
  struct Step {
    ActiveFault* fault;
    std::function<void()> run;
  };

  void take_later_steps(ActiveFault& fault);
  [[nodiscard]] Instant next_injection_time() const;
  [[nodiscard]] Instant next_later_step_time() const {
    return later_steps_.empty() ? never : later_steps_.begin()->first;
  }

  Testbed* testbed_;
  std::deque<ActiveFault> injected_;
  std::multimap<Instant, Step> later_steps_;
};

}  // namespace tarry::sim
