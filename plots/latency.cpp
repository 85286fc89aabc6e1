#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"
#include "props/verdict.hpp"

namespace tarry::plots {
namespace {

constexpr int steps = 1000;

/// The x axis counts nines: 1 is the 90th percentile, 2 the 99th. That gives the tail most of the room.
double share_at(double nines) { return 1 - std::pow(10, -nines); }

}  // namespace

void draw_latency(const props::Evidence& evidence, const std::string& title,
                  const std::filesystem::path& png) {
  const std::vector<props::Duration> sorted = props::sorted_lateness(evidence);
  const auto count = static_cast<double>(sorted.size());
  const double most_nines = std::log10(std::max(count, 10.0)) + 0.1;

  Chart chart{.title = title + ": lateness by percentile"};
  chart.commands =
      "set xlabel 'percentile'\n"
      "set grid xtics\n"
      "set xtics ('0' 0, '50' log10(2), '90' 1, '99' 2, '99.9' 3, '99.99' 4, '99.999' 5, '99.9999' 6)\n";
  Series curve{fmt::format("first deliveries ({})", sorted.size()),
               "lines linewidth 2.5 linecolor '#1f6fb2'"};
  for (int step = 0; step <= steps && !sorted.empty(); ++step) {
    const double nines = most_nines * step / steps;
    const auto rank = static_cast<std::size_t>(share_at(nines) * count);
    curve.points.emplace_back(nines, height_of(sorted[std::min(rank, sorted.size() - 1)]));
  }
  chart.series.push_back(std::move(curve));
  add_lateness_axis(chart, sorted, evidence.contract->late, 0, most_nines);
  render(chart, png);
}

}  // namespace tarry::plots
