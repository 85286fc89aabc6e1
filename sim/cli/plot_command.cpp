#include "sim/cli/plot_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/run/files.hpp"
#include "sim/run/output_folder.hpp"

namespace tarry::sim {

namespace fs = std::filesystem;

void plot_command(const std::vector<std::string>& folders, const std::string& out) {
  std::vector<plots::Scatter> scatters;
  std::vector<plots::Curve> curves;
  for (const std::string& folder : folders) {
    plots::Scatter& scatter = scatters.emplace_back(read_lateness(folder));
    // Two runs of one scenario and seed have the same folder name, so the label includes the parent folder.
    const fs::path path = fs::canonical(folder);
    scatter.label = (path.parent_path().filename() / path.filename()).string();
    plots::Curve& curve = curves.emplace_back(scatter.label);
    for (const auto& [ready, late] : scatter.records) curve.sorted.push_back(late);
    std::ranges::sort(curve.sorted);
    curve.lost = scatter.lost.size();
  }
  make_output_folder(out);
  const fs::path precision = fs::path{out} / "precision.png";
  const fs::path latency = fs::path{out} / "latency.png";
  plots::draw_scatter(scatters, "Lateness of each record", precision);
  plots::draw_percentiles(curves, std::nullopt, "Lateness by percentile", latency);
  fmt::print("{}\n{}\n", precision.string(), latency.string());
}

}  // namespace tarry::sim
