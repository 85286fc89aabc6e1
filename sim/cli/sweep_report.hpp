#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "sim/cli/sweep.hpp"
#include "sim/run/result.hpp"

// A sweep's lateness. Each scenario and combination gives one row or point, for all its seeds: the median of
// their medians, the median of their p99s, and the largest maximum. The results must be in the order of the
// runs.
namespace tarry::sim {

std::string sweep_csv(const Sweep& sweep, std::span<const Result> results);

/// Throws PlotError.
void draw_sweep(const Sweep& sweep, std::span<const Result> results, const std::filesystem::path& png);

}  // namespace tarry::sim
