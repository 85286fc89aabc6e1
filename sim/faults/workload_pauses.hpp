#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "sim/runtime/simulation.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Keeps a topic's workloads from writing while a `recreate` fault deletes the topic and makes it again. The
/// faults must be those of the scenario, and not copies.
class WorkloadPauses {
 public:
  explicit WorkloadPauses(const Scenario& scenario) : scenario_{&scenario} {}

  /// For a workload that has no record in flight. Blocks its fiber until `resume`.
  void pause(const Fault& fault) {
    ++paused_[&fault];
    while (!resumed_.contains(&fault)) Simulation::current().scheduler().wait(waiting_);
  }

  /// Whether all the topic's workloads have paused, and every earlier `recreate` of it is over.
  [[nodiscard]] bool may_delete_topic(const Fault& fault) {
    const auto is_under_way = [&](const Fault* other) { return other < &fault && !resumed_.contains(other); };
    return paused_[&fault] == std::ranges::count(scenario_->workloads, fault.topic, &Workload::topic) &&
           std::ranges::none_of(recreations_of(fault.topic, *scenario_), is_under_way);
  }

  void resume(const Fault& fault) {
    resumed_.insert(&fault);
    Simulation::current().scheduler().wake_all(waiting_);
  }

 private:
  const Scenario* scenario_;
  std::map<const Fault*, std::int64_t> paused_;  ///< How many workloads have paused for each fault.
  std::set<const Fault*> resumed_;
  WaitQueue waiting_;
};

}  // namespace tarry::sim
