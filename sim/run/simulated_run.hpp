#pragma once

#include <string>

#include "sim/run/result.hpp"
#include "sim/run/run_request.hpp"

namespace tarry::sim {

/// Runs the scenario in virtual time, checks its history, and writes its output folder.
///
/// Call this in a forked child, as Runner does. It never frees the memory of the simulated processes, and it
/// replaces spdlog's default logger. If `trace` is not null, one line is appended to it for each input to the
/// digest, so that two runs can be compared.
Result run_simulated(const RunRequest& request, std::string* trace = nullptr);

}  // namespace tarry::sim
