#pragma once

#include <string>

#include "tarry/config.hpp"

namespace tarry::sim {

/// Runs the command line of a `command` fault as the `tarry` program would, and logs its output. The value of
/// a record that it adds begins with `value_prefix`. Returns false if the command ends in an error.
bool run_operator_command(const std::string& line, const Config& config, const std::string& value_prefix);

}  // namespace tarry::sim
