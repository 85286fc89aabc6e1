#include "plots/lateness_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tarry::plots {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::pair<props::Duration, const char*>, 10> ticks{{
    {1ms, "1 ms"},
    {3ms, "3 ms"},
    {10ms, "10 ms"},
    {100ms, "100 ms"},
    {1s, "1 s"},
    {10s, "10 s"},
    {1min, "1 min"},
    {10min, "10 min"},
    {1h, "1 h"},
    {24h, "1 d"},
}};

double in_milliseconds(props::Duration length) {
  return std::chrono::duration<double, std::milli>{length}.count();
}

}  // namespace

double lateness_to_y(props::Duration lateness) { return std::asinh(in_milliseconds(lateness)); }

void add_lateness_axis(Chart& chart, std::span<const props::Duration> sorted,
                       std::optional<props::Duration> bound, Range x_range, std::vector<Series> lost) {
  const auto [left, right] = x_range;
  const double low = sorted.empty() ? 0 : std::min(0.0, lateness_to_y(sorted.front()));
  const double high =
      std::max(lateness_to_y(bound.value_or(1ms)), sorted.empty() ? 0 : lateness_to_y(sorted.back()));
  const double margin = std::max(high - low, 1.0) * 0.04;

  std::vector<std::string> labels{"'0' 0"};
  for (const auto& [value, label] : ticks) {
    labels.push_back(fmt::format("'-{}' -{}", label, lateness_to_y(value)));
    if (lost.empty() || lateness_to_y(value) <= high + margin)
      labels.push_back(fmt::format("'{}' {}", label, lateness_to_y(value)));
  }
  const double top = lost.empty() ? high : high + (3 * margin);
  if (!lost.empty()) labels.push_back(fmt::format("'lost' {}", top));
  for (Series& series : lost) {
    for (Point& point : series.points) point.second = top;
    remove_overlapping_points(series.points);
    chart.series.push_back(std::move(series));
  }
  chart.commands += fmt::format("set ytics ({})\nset xrange [{}:{}]\nset yrange [{}:{}]\n",
                                fmt::join(labels, ", "), left, right, low - margin, top + (4 * margin));
  chart.commands += "set ylabel 'lateness: delivery after being ready'\n";
  if (!bound) return;
  chart.series.push_back({fmt::format("bound: {:g} ms", in_milliseconds(*bound)),
                          "lines dashtype 2 linewidth 1.5 linecolor '#404040'",
                          {{left, lateness_to_y(*bound)}, {right, lateness_to_y(*bound)}}});
}

}  // namespace tarry::plots
