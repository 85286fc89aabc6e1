#include "plots/time_axis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "props/checks/verdict.hpp"

namespace tarry::plots {
namespace {

constexpr const char* obstacle_colour = "#fdf0d5";
constexpr const char* fault_colour = "#f3c98b";

}  // namespace

Range whole_run(const props::HistoryIndex& index) { return {0, std::max(1.0, in_seconds(index.end))}; }

void add_faults(Chart& chart, const props::HistoryIndex& index, Range range) {
  const auto [left, right] = range;
  const auto shade = [&chart, range](props::Instant begin, props::Instant end, const char* colour) {
    const double from = std::max(range.low, in_seconds(begin));
    // The area is at least as wide as a line, so that a fault that takes no time is visible.
    const double to =
        std::min(range.high, std::max(in_seconds(end), in_seconds(begin) + ((range.high - range.low) / 500)));
    if (from >= to) return;
    chart.commands += fmt::format(
        "set object rectangle from {}, graph 0 to {}, graph 1 behind fillcolor '{}' fillstyle solid "
        "noborder\n",
        from, to, colour);
  };
  for (const props::Window& period : props::excused_periods(index))
    shade(period.begin, period.end, obstacle_colour);
  int labels = 0;
  for (const props::Fault* fault : index.events.all<props::Fault>()) {
    shade(fault->t, fault->until, fault_colour);
    if (in_seconds(fault->until) < left || in_seconds(fault->t) > right) continue;
    // Consecutive labels go on different rows, so that they do not overlap.
    chart.commands += fmt::format(
        "set label {} at {}, graph 1 offset 0.4,{} front font ',11' textcolor '#7a4a00'\n",
        gnuplot_string(fault->kind), std::max(left, in_seconds(fault->t)), -0.6 - (0.75 * (labels++ % 3)));
  }
  chart.series.push_back(
      {"fault", fmt::format("boxes fillstyle solid noborder linecolor '{}'", fault_colour)});
  chart.series.push_back(
      {"obstacle", fmt::format("boxes fillstyle solid noborder linecolor '{}'", obstacle_colour)});
}

}  // namespace tarry::plots
