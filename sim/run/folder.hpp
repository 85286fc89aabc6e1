#pragma once

#include <filesystem>
#include <string>

#include "plots/plots.hpp"
#include "sim/run/run.hpp"

// The files of one run.
namespace tarry::sim {

/// Notes the folder in the result, and why it has no plots if so. Throws HarnessError.
void fill_folder(const RunRequest& request, const std::string& history, const std::string& log,
                 const props::HistoryIndex& evidence, Result& result);

/// Each record that the run delivered. Throws ConfigError.
plots::Scatter read_lateness(const std::filesystem::path& folder);

}  // namespace tarry::sim
