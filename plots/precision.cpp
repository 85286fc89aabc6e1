#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"
#include "plots/time_axis.hpp"
#include "props/checks/checks.hpp"
#include "props/checks/verdict.hpp"

namespace tarry::plots {
namespace {

/// The stretch of time in which records became ready, with a margin.
Point time_range(const props::HistoryIndex& evidence) {
  props::Instant first = props::never;
  props::Instant last = props::Instant::min();
  evidence.for_each_record([&](const props::RecordHistory& journey) {
    first = std::min(first, journey.ready);
    last = std::max(last, journey.ready);
  });
  if (first > last) return {0, 1};
  const double margin = std::max(0.5, in_seconds(last - first) * 0.02);
  return {in_seconds(first) - margin, in_seconds(last) + margin};
}

void add_records(Chart& chart, const props::HistoryIndex& evidence) {
  Series on_time{"on time", "points pointtype 7 pointsize 0.4 linecolor '#1f6fb2'"};
  Series excused{"excused by a fault", "points pointtype 7 pointsize 0.4 linecolor '#d9730d'"};
  Series violating{"early or late", "points pointtype 2 pointsize 0.8 linecolor '#c1121f'"};
  for (const props::HistoryIndex::RouteIndex& of : evidence.routes) {
    for (const props::RecordHistory& journey : of.records) {
      if (!journey.delivered()) continue;
      const props::LatenessClass punctuality = props::classify_lateness(journey, evidence);
      Series* series = punctuality == props::LatenessClass::excused ? &excused : &on_time;
      if (punctuality == props::LatenessClass::late || props::is_early(journey, evidence))
        series = &violating;
      series->points.emplace_back(in_seconds(journey.ready), height_of(props::lateness(journey)));
    }
  }
  for (Series* series : {&on_time, &excused, &violating}) {
    if (series->points.empty()) continue;
    series->label += fmt::format(" ({})", series->points.size());
    thin(series->points);
    chart.series.push_back(std::move(*series));
  }
}

}  // namespace

void draw_precision(const props::HistoryIndex& evidence, const std::string& title,
                    const std::filesystem::path& png) {
  Chart chart{.title = title + ": lateness of each record",
              .commands = "set xlabel 'time at which the record was ready (s)'\n"};
  const Point range = time_range(evidence);
  add_records(chart, evidence);
  add_lateness_axis(chart, props::sorted_lateness(evidence), evidence.spec->late, range.first, range.second);
  add_faults(chart, evidence, range);
  render(chart, png);
}

void draw_scatter(const std::vector<Scatter>& clouds, const std::string& title,
                  const std::filesystem::path& png) {
  Chart chart{.title = title, .commands = "set xlabel 'time at which the record was ready (s)'\n"};
  std::vector<props::Duration> lateness;
  Point range{INFINITY, -INFINITY};
  for (const auto& [label, records] : clouds) {
    Series series{label, fmt::format("points pointtype {} pointsize 0.5 linecolor '{}'",
                                     7 - (2 * (chart.series.size() % 2)), colour(chart.series.size()))};
    for (const auto& [ready, late] : records) {
      series.points.emplace_back(in_seconds(ready), height_of(late));
      lateness.push_back(late);
      range = {std::min(range.first, in_seconds(ready) - 1), std::max(range.second, in_seconds(ready) + 1)};
    }
    thin(series.points);
    chart.series.push_back(std::move(series));
  }
  if (lateness.empty()) throw PlotError{"no record was delivered"};
  std::ranges::sort(lateness);
  add_lateness_axis(chart, lateness, std::nullopt, range.first, range.second);
  render(chart, png);
}

}  // namespace tarry::plots
