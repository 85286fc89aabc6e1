#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// What the engine should achieve in this scenario, by the formula in docs/exploring.md.
Expectations bounds_for(const Scenario& scenario);

/// Whether the workloads can fill the memory that the route has for one partition.
bool share_can_fill(const Scenario& scenario, const Route& route);

}  // namespace tarry::sim
