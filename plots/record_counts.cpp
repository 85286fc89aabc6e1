// The two plots that count records over time: the backlog and the throughput.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plots/plots.hpp"
#include "plots/time_axis.hpp"

namespace tarry::plots {
namespace {

/// Counts events in equal steps of a run's time. A step is a whole number of seconds.
/// Events after the run are ignored.
class Histogram {
 public:
  explicit Histogram(Range range)
      : step_{std::max(1.0, std::round(range.high / 300))},
        counts_(static_cast<std::size_t>(range.high / step_) + 2) {}

  void add(props::Instant time, double count = 1) {
    const double position = std::max(0.0, in_seconds(time) / step_);
    if (position < static_cast<double>(counts_.size())) counts_[static_cast<std::size_t>(position)] += count;
  }

  /// The events per second in each step.
  [[nodiscard]] std::vector<Point> rates() const {
    std::vector<Point> points;
    points.reserve(counts_.size());
    for (const double count : counts_)
      points.emplace_back(static_cast<double>(points.size()) * step_, count / step_);
    return points;
  }

  /// The running total at the end of each step.
  [[nodiscard]] std::vector<Point> totals() const {
    std::vector<Point> points{{0, 0}};
    for (const double count : counts_)
      points.emplace_back(static_cast<double>(points.size()) * step_, points.back().second + count);
    return points;
  }

 private:
  double step_;
  std::vector<double> counts_;
};

void draw_over_time(const props::HistoryIndex& index, Chart chart, const char* unit,
                    const std::filesystem::path& png) {
  const Range range = whole_run(index);
  double highest = 1;
  for (std::size_t position = 0; Series & series : chart.series) {
    series.style += fmt::format(" linewidth 2 linecolor '{}'", colour(position++));
    highest = std::max(highest, std::ranges::max(series.points, {}, &Point::second).second);
  }
  chart.height = 440;
  chart.commands =
      fmt::format("set xlabel 'time (s)'\nset ylabel '{}'\nset xrange [0:{}]\nset yrange [0:{}]\n", unit,
                  range.high, highest * 1.2);
  add_faults(chart, index, range);
  render(chart, png);
}

}  // namespace

void draw_backlog(const props::HistoryIndex& index, const std::string& title,
                  const std::filesystem::path& png) {
  Histogram waiting{whole_run(index)};
  Histogram overdue = waiting;
  index.for_each_record([&](const props::RecordHistory& record) {
    const props::Instant ended =
        record.arrived() ? record.first_delivery().t : std::min(record.dropped, record.cancelled);
    for (const auto& [histogram, begun] :
         {std::pair{&waiting, record.produced->t}, std::pair{&overdue, record.ready}}) {
      if (begun >= ended) continue;
      histogram->add(begun);
      histogram->add(ended, -1);
    }
  });
  draw_over_time(
      index,
      {.title = title + ": backlog",
       .series = {{"waiting", "lines", waiting.totals()}, {"of those, due", "lines", overdue.totals()}}},
      "records", png);
}

void draw_throughput(const props::HistoryIndex& index, const std::string& title,
                     const std::filesystem::path& png) {
  Histogram written{whole_run(index)};
  Histogram delivered = written;
  Histogram repeats = written;
  Histogram dead_letters = written;
  index.for_each_record([&](const props::RecordHistory& record) {
    written.add(record.produced->t);
    if (record.arrived())
      (record.first_delivery().dead_letter ? dead_letters : delivered).add(record.first_delivery().t);
    for (const props::Delivered* repeat : record.repeats()) repeats.add(repeat->t);
  });
  Chart chart{.title = title + ": throughput",
              .series = {{"written to a source", "steps", written.rates()},
                         {"delivered", "steps", delivered.rates()}}};
  for (const auto& [label, histogram] :
       {std::pair{"repeats", &repeats}, std::pair{"dead letters", &dead_letters}}) {
    if (const double total = histogram->totals().back().second; total > 0)
      chart.series.push_back({fmt::format("{} ({:.0f})", label, total), "steps", histogram->rates()});
  }
  draw_over_time(index, std::move(chart), "records a second", png);
}

}  // namespace tarry::plots
