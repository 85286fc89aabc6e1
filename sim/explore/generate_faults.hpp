#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

struct FaultOptions {
  bool basic_only = false;  ///< See GeneratorOptions.
  /// If not empty, only these kinds are drawn, and every scenario has at least one fault.
  std::vector<std::string> kinds{};
  bool always_heal = false;  ///< Whatever a fault breaks is mended, so that every record is owed in the end.
};

/// Draws random faults, in order of time, for a scenario that already has its routes, topics and workloads.
/// The faults tend to overlap and to hit delicate moments. Call it only inside `rc::gen::exec`.
std::vector<Fault> draw_faults(const Scenario& scenario, const FaultOptions& options);

/// Draws one more fault for the scenario, or a series of an operator's commands. It may draw none.
std::vector<Fault> draw_faults_at(Instant at, const Scenario& scenario, const FaultOptions& options);

}  // namespace tarry::sim
