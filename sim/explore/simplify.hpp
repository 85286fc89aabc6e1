#pragma once

#include <vector>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Whether the scenario survives printing and parsing unchanged.
bool is_valid(const Scenario& scenario);

/// The candidates for shrinking: valid scenarios that are each one step simpler than `scenario`, for example
/// by one fault less or half the records. The largest steps come first.
///
/// Every chain of steps ends, so shrinking does. No step changes the expectations, or makes them harder to
/// meet.
std::vector<Scenario> simplifications(const Scenario& scenario);

}  // namespace tarry::sim
