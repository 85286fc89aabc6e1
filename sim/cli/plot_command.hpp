#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// `tarry-sim plot`: draws the lateness of several runs in the same pictures, and writes those to the folder
/// `out`. Each of `folders` is the output of one run. Throws ConfigError or PlotError.
void plot_command(const std::vector<std::string>& folders, const std::string& out);

}  // namespace tarry::sim
