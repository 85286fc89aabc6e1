#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Adjusts a randomly drawn scenario until it meets the assumptions behind Tarry's guarantees, so that a
/// violation means a bug. It may delay, shorten or remove faults, and change workloads and handlers.
/// docs/exploring.md lists the adjustments.
///
/// An expansion needs a long enough `settle` on the route. Normally the function sets `settle` to suit. With
/// `keep_config` it leaves the user's configuration alone, and removes the expansions that do not fit.
void meet_assumptions(Scenario& scenario, bool keep_config);

}  // namespace tarry::sim
