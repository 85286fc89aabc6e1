#include <fmt/format.h>

#include <algorithm>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"
#include "props/checks/checks.hpp"
#include "props/verdict.hpp"

namespace tarry::plots {
namespace {

constexpr const char* window_colour = "#fdf0d5";
constexpr const char* fault_colour = "#f3c98b";

double in_seconds(props::Instant time) { return std::chrono::duration<double>{time}.count(); }

/// The stretch of time in which records became ready, with a margin.
Point time_range(const props::Evidence& evidence) {
  props::Instant first = props::never;
  props::Instant last = props::Instant::min();
  evidence.for_each_journey([&](const props::Journey& journey) {
    first = std::min(first, journey.ready);
    last = std::max(last, journey.ready);
  });
  if (first > last) return {0, 1};
  const double margin = std::max(0.5, in_seconds(last - first) * 0.02);
  return {in_seconds(first) - margin, in_seconds(last) + margin};
}

void add_faults(Chart& chart, const props::Evidence& evidence, Point range) {
  const auto [left, right] = range;
  const auto shade = [&chart, range](props::Instant begin, props::Instant end, const char* colour) {
    const double from = std::max(range.first, in_seconds(begin));
    // At least a line's width, for a fault that takes no time.
    const double to = std::min(
        range.second, std::max(in_seconds(end), in_seconds(begin) + ((range.second - range.first) / 500)));
    if (from >= to) return;
    chart.commands += fmt::format(
        "set object rectangle from {}, graph 0 to {}, graph 1 behind fillcolor '{}' fillstyle solid "
        "noborder\n",
        from, to, colour);
  };
  for (const props::Evidence::OfRoute& of : evidence.routes) {
    for (const auto& [faults, windows] : of.windows) {
      for (const auto& [begin, end] : windows.all()) shade(begin, end, window_colour);
    }
  }
  int labels = 0;
  for (const props::Fault* fault : evidence.faults) {
    shade(fault->t, fault->until, fault_colour);
    if (in_seconds(fault->until) < left || in_seconds(fault->t) > right) continue;
    // Neighbours go on different rows, so that they do not overprint.
    chart.commands += fmt::format(
        "set label {} at {}, graph {} offset 0.4,0 front font ',9' textcolor '#7a4a00'\n",
        literal(fault->kind), std::max(left, in_seconds(fault->t)), 0.975 - (0.035 * (labels++ % 3)));
  }
  chart.series.push_back(
      {"fault", fmt::format("boxes fillstyle solid noborder linecolor '{}'", fault_colour)});
  chart.series.push_back(
      {"window", fmt::format("boxes fillstyle solid noborder linecolor '{}'", window_colour)});
}

void add_records(Chart& chart, const props::Evidence& evidence) {
  Series on_time{"on time", "points pointtype 7 pointsize 0.4 linecolor '#1f6fb2'"};
  Series excused{"excused by a fault", "points pointtype 7 pointsize 0.4 linecolor '#d9730d'"};
  Series violating{"early or late", "points pointtype 2 pointsize 0.8 linecolor '#c1121f'"};
  for (const props::Evidence::OfRoute& of : evidence.routes) {
    for (const props::Journey& journey : of.journeys) {
      if (!journey.delivered()) continue;
      const props::Punctuality punctuality = props::punctuality(journey, evidence);
      Series* series = punctuality == props::Punctuality::excused ? &excused : &on_time;
      if (punctuality == props::Punctuality::late || props::is_early(journey, evidence)) series = &violating;
      series->points.emplace_back(in_seconds(journey.ready), height_of(props::lateness(journey)));
    }
  }
  for (Series* series : {&on_time, &excused, &violating}) {
    if (series->points.empty()) continue;
    series->label += fmt::format(" ({})", series->points.size());
    chart.series.push_back(std::move(*series));
  }
}

}  // namespace

void draw_precision(const props::Evidence& evidence, const std::string& title,
                    const std::filesystem::path& png) {
  Chart chart{.title = title + ": lateness of each record",
              .commands = "set xlabel 'time at which the record was ready (s)'\n"};
  const Point range = time_range(evidence);
  add_records(chart, evidence);
  add_lateness_axis(chart, props::sorted_lateness(evidence), evidence.contract->late, range.first,
                    range.second);
  add_faults(chart, evidence, range);
  render(chart, png);
}

}  // namespace tarry::plots
