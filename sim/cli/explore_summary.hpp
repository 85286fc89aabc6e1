#pragma once

#include <string>

#include "sim/explore/explore.hpp"

// The three forms in which `explore` reports. `report.failures` must have one failure for each cause.
namespace tarry::sim {

void print_summary(const ExploreReport& report, double wall_s);

/// One line.
std::string to_json(const ExploreReport& report, double wall_s);

/// One test case for each cause of failure, and one for the runs that passed.
std::string to_junit(const ExploreReport& report, double wall_s);

}  // namespace tarry::sim
