#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"

namespace tarry::sim {

/// Returns the `index.html` that `tarry-sim run --out` writes beside the folders of its runs. The page has a
/// row for each run, with a link to the run's report. Runs that did not pass come first. `picture` is
/// HTML that goes above the rows.
std::string to_html_index(std::vector<Result> results, const std::string& picture);

}  // namespace tarry::sim
