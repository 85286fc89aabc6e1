#pragma once

#include <filesystem>
#include <vector>

#include "engine/config/config_file.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// The scenario must have its routes and topics. A dump is looked for beside `file`. Throws ConfigError.
std::vector<Workload> read_workloads(const config::Reader& root, const Scenario& scenario,
                                     const config::PropertyRule& rule, const std::filesystem::path& file);

}  // namespace tarry::sim
