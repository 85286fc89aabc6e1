#pragma once

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Returns a user's scenario with this seed, and with random faults in place of its own. If `kinds` is empty,
/// a subject other than the engine gets only the faults that any correct service must survive.
Scenario vary_faults(const Scenario& base, Seed seed, const std::vector<std::string>& kinds);

}  // namespace tarry::sim
