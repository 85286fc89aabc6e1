#pragma once

#include <filesystem>
#include <vector>

#include "engine/config/config_file.hpp"
#include "sim/scenario/scenario.hpp"

// The part of the scenario parser that reads workloads. Only sim/scenario may include this header.
namespace tarry::sim {

/// Reads the `[[workload]]` tables. `scenario` must already have its routes and topics. The path of a traffic
/// capture is relative to the folder of `scenario_file`. Throws ConfigError.
std::vector<Workload> read_workloads(const config::Reader& root, const Scenario& scenario,
                                     const config::ReadOptions& rule,
                                     const std::filesystem::path& scenario_file);

}  // namespace tarry::sim
