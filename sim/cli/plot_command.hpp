#pragma once

#include <string>
#include <vector>

namespace tarry::sim {

/// `tarry-sim plot`: draws these runs over each other, into the folder `out`. Throws ConfigError and
/// PlotError.
void plot_command(const std::vector<std::string>& folders, const std::string& out);

}  // namespace tarry::sim
