#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "plots/lateness_axis.hpp"
#include "plots/plots.hpp"
#include "plots/time_axis.hpp"
#include "props/checks/checks.hpp"
#include "props/checks/verdict.hpp"

namespace tarry::plots {
namespace {

/// The period in which records became ready, with a margin on each side.
Range time_range(const props::HistoryIndex& index) {
  props::Instant first = props::never;
  props::Instant last = props::Instant::min();
  index.for_each_record([&](const props::RecordHistory& record) {
    first = std::min(first, record.ready);
    last = std::max(last, record.ready);
  });
  if (first > last) return {0, 1};
  const double margin = std::max(0.5, in_seconds(last - first) * 0.02);
  return {in_seconds(first) - margin, in_seconds(last) + margin};
}

/// Adds no series if nothing was lost.
void add_lost(std::vector<Series>& all, const std::vector<props::Instant>& times, std::string label,
              const char* colour_name) {
  if (times.empty()) return;
  Series& series = all.emplace_back(
      std::move(label), fmt::format("points pointtype 11 pointsize 1 linecolor '{}'", colour_name));
  for (const props::Instant time : times) series.points.emplace_back(in_seconds(time), 0);
}

void add_records(Chart& chart, const props::HistoryIndex& index) {
  Series on_time{"on time", "points pointtype 7 pointsize 0.4 linecolor '#1f6fb2'"};
  Series excused{"excused by an obstacle", "points pointtype 7 pointsize 0.4 linecolor '#d9730d'"};
  Series violating{"early or late", "points pointtype 2 pointsize 0.8 linecolor '#c1121f'"};
  for (const props::HistoryIndex::RouteIndex& route_index : index.routes) {
    for (const props::RecordHistory& record : route_index.records) {
      if (!record.delivered()) continue;
      const props::LatenessClass lateness_class = props::classify_lateness(record, index);
      Series* series = lateness_class == props::LatenessClass::excused ? &excused : &on_time;
      if (lateness_class == props::LatenessClass::late || props::is_early(record, index)) series = &violating;
      series->points.emplace_back(in_seconds(record.ready), lateness_to_y(props::lateness(record)));
    }
  }
  for (Series* series : {&on_time, &excused, &violating}) {
    if (series->points.empty()) continue;
    series->label += fmt::format(" ({})", series->points.size());
    remove_overlapping_points(series->points);
    chart.series.push_back(std::move(*series));
  }
}

}  // namespace

void draw_lateness_over_time(const props::HistoryIndex& index, const std::string& title,
                             const std::filesystem::path& png) {
  Chart chart{.title = title + ": lateness of each record",
              .commands = "set xlabel 'time at which the record was ready (s)'\n"};
  const Range range = time_range(index);
  add_records(chart, index);
  const std::vector<props::Instant> lost_times = props::ready_times_of_lost(index);
  std::vector<Series> lost;
  add_lost(lost, lost_times, fmt::format("lost ({})", lost_times.size()), "#c1121f");
  add_lateness_axis(chart, props::sorted_lateness(index), index.spec->late, range, std::move(lost));
  add_faults(chart, index, range);
  render(chart, png);
}

void draw_scatter(const std::vector<Scatter>& scatters, const std::string& title,
                  const std::filesystem::path& png) {
  Chart chart{.title = title, .commands = "set xlabel 'time at which the record was ready (s)'\n"};
  std::vector<props::Duration> lateness;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Range range{infinity, -infinity};
  const auto cover = [&](props::Instant ready) {
    range = {std::min(range.low, in_seconds(ready) - 1), std::max(range.high, in_seconds(ready) + 1)};
  };
  std::vector<Series> lost;
  for (const auto& [label, records, lost_times] : scatters) {
    add_lost(lost, lost_times, "", colour(chart.series.size()));
    std::ranges::for_each(lost_times, cover);
    Series series{lost_times.empty() ? label : fmt::format("{} ({} lost)", label, lost_times.size()),
                  fmt::format("points pointtype {} pointsize 0.5 linecolor '{}'",
                              7 - (2 * (chart.series.size() % 2)), colour(chart.series.size()))};
    for (const auto& [ready, late] : records) {
      series.points.emplace_back(in_seconds(ready), lateness_to_y(late));
      lateness.push_back(late);
      cover(ready);
    }
    remove_overlapping_points(series.points);
    chart.series.push_back(std::move(series));
  }
  if (lateness.empty() && lost.empty()) throw PlotError{"no record was delivered"};
  std::ranges::sort(lateness);
  add_lateness_axis(chart, lateness, std::nullopt, range, std::move(lost));
  render(chart, png);
}

}  // namespace tarry::plots
