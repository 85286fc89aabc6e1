#pragma once

#include "sim/faults/simulated_testbed.hpp"
#include "sim/run/analyze.hpp"

namespace tarry::sim {

/// Looks for signs that the subject and its scenario do not match, such as another group or a database that
/// is not there, and adds them to the output in the user's terms. Call it when the run is over.
void add_hints(SimulatedTestbed& testbed, RunOutput& output);

}  // namespace tarry::sim
