#pragma once

#include <filesystem>
#include <string>

#include "bench/measures.hpp"

namespace tarry::bench {

/// The median of each figure, and then each target that was measured with whether it is met.
std::string to_text(const Figures& figures);
/// One line: `runs` has every run's figures, `medians` their medians, and each target's figure is beside
/// them.
std::string to_json(const Figures& figures);
/// Throws plots::PlotError.
void draw(const Figures& figures, const std::filesystem::path& folder);

}  // namespace tarry::bench
