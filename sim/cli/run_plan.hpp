#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/cli/run_command.hpp"
#include "sim/cli/sweep.hpp"

namespace tarry::sim {

/// One scenario file, as `run` has read it.
struct PlannedFile {
  std::filesystem::path path;
  std::vector<Scenario> scenarios{};  ///< One for each combination of the sweep, or none if the file is bad.
  std::string error{};                ///< What is wrong with the file, with its name and the line.
};

/// Finds and reads the files that the flags name. Throws ConfigError if the flags are at fault, as when a
/// setting spoils a good file.
std::vector<PlannedFile> plan_runs(const RunFlags& flags, const std::vector<Settings>& combinations);

}  // namespace tarry::sim
