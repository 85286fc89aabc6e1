#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// What the engine should achieve in this scenario, by the formula in docs/exploring.md.
Expectations bounds_for(const Scenario& scenario);

}  // namespace tarry::sim
