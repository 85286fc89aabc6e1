#pragma once

#include "sim/scenario/scenario.hpp"

// Works out the bounds to which the checks hold a generated scenario. "The bounds" in docs/exploring.md gives
// the same formulas as tables.
namespace tarry::sim {

/// The expectations that a correct engine meets in this scenario. `late` is a worst case for the slowest
/// route. If a route has a dead-letter topic, any dead letter that has a reason is allowed.
Expectations expectations_for(const Scenario& scenario);

/// Whether the records of all workloads together could use up one partition budget of the route.
bool partition_buffer_can_fill(const Scenario& scenario, const Route& route);

}  // namespace tarry::sim
