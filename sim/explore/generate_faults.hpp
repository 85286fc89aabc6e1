#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Overlapping faults for a scenario that has all else. Only within rc::gen::exec.
std::vector<Fault> draw_faults(const Scenario& scenario, bool plain);

}  // namespace tarry::sim
