#pragma once

#include <vector>

#include "engine/config/reader.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// In the order of `SinkFailure`.
const config::Names& sink_failure_names();

/// The `[[fault]]` tables, in order of time, each checked against the rest of the scenario as it will be
/// then.
std::vector<Fault> read_faults(const config::Reader& root, const Scenario& scenario);

}  // namespace tarry::sim
