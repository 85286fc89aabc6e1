#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Fits a drawn scenario to what the guarantees assume (docs/exploring.md lists it). A route's `settle` is
/// chosen to suit unless the configuration is the user's own.
void meet_assumptions(Scenario& scenario, bool own_config);

}  // namespace tarry::sim
