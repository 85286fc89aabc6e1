#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Valid scenarios that are each one step simpler, the boldest steps first. No chain of steps is endless,
/// and none changes the bounds or makes them harder to meet.
std::vector<Scenario> simplifications(const Scenario& scenario);

}  // namespace tarry::sim
