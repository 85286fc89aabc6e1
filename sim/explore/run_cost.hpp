#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Roughly in proportion to the real time that a run takes. A measured time would make a search depend on the
/// machine.
double estimated_run_cost(const Scenario& scenario);

}  // namespace tarry::sim
