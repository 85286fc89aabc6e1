#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"
#include "props/checks/verdict.hpp"

namespace tarry::plots {
namespace {

constexpr int points_per_curve = 1000;

/// The quantile at an x coordinate. The x axis counts nines: 1 is the 90th percentile, and 2 is the 99th.
/// That scale gives the tail most of the room.
double quantile_at(double nines) { return 1 - std::pow(10, -nines); }

}  // namespace

void draw_percentiles(const std::vector<Curve>& curves, std::optional<props::Duration> bound,
                      const std::string& title, const std::filesystem::path& png) {
  std::vector<props::Duration> extremes;
  double max_nines = 1.1;
  for (const auto& [label, sorted, lost] : curves) {
    if (sorted.empty()) continue;
    extremes.insert(extremes.end(), {sorted.front(), sorted.back()});
    max_nines = std::max(max_nines, std::log10(static_cast<double>(sorted.size())) + 0.1);
  }
  std::ranges::sort(extremes);

  Chart chart{.title = title};
  chart.commands =
      "set xlabel 'percentile'\n"
      "set grid xtics\n"
      "set xtics ('0' 0, '50' log10(2), '90' 1, '99' 2, '99.9' 3, '99.99' 4, '99.999' 5, '99.9999' 6)\n";
  for (const auto& [label, sorted, lost] : curves) {
    Series curve{
        fmt::format("{} ({}{})", label, sorted.size(), lost == 0 ? "" : fmt::format(", and {} lost", lost)),
        fmt::format("lines linewidth 2.5 linecolor '{}'", colour(chart.series.size()))};
    for (int step = 0; step <= points_per_curve && !sorted.empty(); ++step) {
      const double nines = max_nines * step / points_per_curve;
      const auto rank = static_cast<std::size_t>(quantile_at(nines) * static_cast<double>(sorted.size()));
      curve.points.emplace_back(nines, lateness_to_y(sorted[std::min(rank, sorted.size() - 1)]));
    }
    chart.series.push_back(std::move(curve));
  }
  add_lateness_axis(chart, extremes, bound, {0, max_nines});
  render(chart, png);
}

void draw_lateness_percentiles(const props::HistoryIndex& index, const std::string& title,
                               const std::filesystem::path& png) {
  draw_percentiles(
      {{"first deliveries", props::sorted_lateness(index), props::ready_times_of_lost(index).size()}},
      index.spec->late, title + ": lateness by percentile", png);
}

}  // namespace tarry::plots
