#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"

namespace tarry::plots {
namespace {

struct Percentile {
  const char* label;
  props::Duration LatenessSummary::* value;
  const char* style;
};

constexpr std::array percentiles{
    Percentile{"median", &LatenessSummary::p50, "linespoints dashtype 1 linewidth 2.5 pointtype 7"},
    Percentile{"p99", &LatenessSummary::p99, "linespoints dashtype 2 linewidth 1.5 pointtype 6"},
    Percentile{"maximum", &LatenessSummary::max, "linespoints dashtype 3 linewidth 1.5 pointtype 8"},
};

std::string value_axis(const std::string& key, const std::vector<std::string>& values) {
  constexpr std::size_t max_labels = 12;
  std::string commands = fmt::format("set xlabel {}\nset xtics ()\n", gnuplot_string(key));
  for (std::size_t x = 0; x < values.size(); x += 1 + ((values.size() - 1) / max_labels))
    commands += fmt::format("set xtics add ({} {})\n", gnuplot_tick_label(values[x]), x);
  return commands;
}

}  // namespace

void draw_sweep(const std::string& key, const std::vector<std::string>& values,
                const std::vector<SweepLine>& lines, const std::string& title,
                const std::filesystem::path& png) {
  Chart chart{.title = title, .commands = value_axis(key, values)};
  std::vector<props::Duration> all;
  for (std::size_t number = 0; const auto& [label, points] : lines) {
    for (const Percentile& percentile : percentiles) {
      Series series{&percentile == &percentiles.front() ? label : "",
                    fmt::format("{} linecolor '{}'", percentile.style, colour(number))};
      for (double x = 0; const std::optional<LatenessSummary>& point : points) {
        if (point) series.points.emplace_back(x, lateness_to_y(all.emplace_back((*point).*percentile.value)));
        ++x;
      }
      chart.series.push_back(std::move(series));
    }
    ++number;
  }
  for (const Percentile& percentile : percentiles)
    chart.series.push_back({percentile.label, fmt::format("{} linecolor '#909090'", percentile.style)});
  std::ranges::sort(all);
  add_lateness_axis(chart, all, std::nullopt, {-0.25, static_cast<double>(values.size()) - 0.75});
  render(chart, png);
}

}  // namespace tarry::plots
