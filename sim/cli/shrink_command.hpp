#pragma once

#include <string>

#include "sim/cli/failure_report.hpp"
#include "sim/run/result.hpp"

namespace tarry::sim {

/// `tarry-sim shrink`: runs a scenario file once. For each check that fails, it shrinks the scenario and
/// saves the result in the folder `flags.out`. Throws ConfigError for a bad file or flag.
ExitCode shrink_command(const std::string& file, const ShrinkFlags& flags);

}  // namespace tarry::sim
