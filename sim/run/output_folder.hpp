#pragma once

#include <filesystem>
#include <string>

#include "plots/plots.hpp"
#include "sim/run/result.hpp"
#include "sim/run/run_request.hpp"

// A run's output folder. It holds history.jsonl, run.log, lateness.csv, lost.csv, the pictures and
// report.html.
namespace tarry::sim {

/// Writes the folder `request.out`, and sets `result.out`. The pictures and the report are left out if the
/// request does not want them or the run could not be judged. If the pictures cannot be drawn,
/// `result.warning` says why. Throws HarnessError.
void write_output_folder(const RunRequest& request, const std::string& log, const props::HistoryIndex& index,
                         Result& result);

/// Reads the delivered and the lost records back from an output folder. Throws ConfigError.
plots::Scatter read_lateness(const std::filesystem::path& folder);

}  // namespace tarry::sim
