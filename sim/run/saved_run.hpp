#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// Judges a saved history again. `path` is a run's folder, or its history.jsonl. If `checks` is not empty, it
/// replaces the run's own choice of checks. Throws ConfigError, with the file and the line.
Result check_saved_run(const std::filesystem::path& path, const std::vector<std::string>& checks);

}  // namespace tarry::sim
