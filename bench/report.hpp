#pragma once

#include <filesystem>
#include <string>

#include "bench/measures.hpp"

// Turns the benchmark's results into text, JSON and plots.
// A performance target is a bound that a result should meet.
namespace tarry::bench {

/// Lists the median of each quantity, and then whether each performance target is met. A target whose
/// quantities were not measured is left out.
std::string to_text(const Results& results);
/// Returns one line of JSON. `runs` has every round's values, `medians` their medians, and `missed` the names
/// of the targets that were missed. Each target's value is also a top-level field.
std::string to_json(const Results& results);
/// Draws the throughput and the lateness into `folder`, if they were measured. Throws plots::PlotError.
void draw_plots(const Results& results, const std::filesystem::path& folder);

}  // namespace tarry::bench
