#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Draws random faults, in order of time, for a scenario that already has its routes, topics and workloads.
/// The faults tend to overlap and to hit delicate moments. Call it only inside `rc::gen::exec`.
/// For `basic_only`, see GeneratorOptions.
std::vector<Fault> draw_faults(const Scenario& scenario, bool basic_only);

}  // namespace tarry::sim
