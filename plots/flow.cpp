#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plots/plots.hpp"
#include "plots/time_axis.hpp"

namespace tarry::plots {
namespace {

/// Counts events in equal steps of a run's time.
class Histogram {
 public:
  explicit Histogram(Point range)
      : step_{std::max(1.0, std::round(range.second / 300))},
        counts_(static_cast<std::size_t>(range.second / step_) + 2) {}

  void add(props::Instant time, double count = 1) {
    const double index = std::max(0.0, in_seconds(time) / step_);
    if (index < static_cast<double>(counts_.size())) counts_[static_cast<std::size_t>(index)] += count;
  }

  [[nodiscard]] std::vector<Point> rates() const {
    std::vector<Point> points;
    points.reserve(counts_.size());
    for (const double count : counts_)
      points.emplace_back(static_cast<double>(points.size()) * step_, count / step_);
    return points;
  }

  /// At the end of each step.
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

void draw(const props::HistoryIndex& evidence, Chart chart, const char* unit,
          const std::filesystem::path& png) {
  const Point range = whole_run(evidence);
  double most = 1;
  for (std::size_t index = 0; Series & series : chart.series) {
    series.style += fmt::format(" linewidth 2 linecolor '{}'", colour(index++));
    most = std::max(most, std::ranges::max(series.points, {}, &Point::second).second);
  }
  chart.height = 440;
  chart.commands =
      fmt::format("set xlabel 'time (s)'\nset ylabel '{}'\nset xrange [0:{}]\nset yrange [0:{}]\n", unit,
                  range.second, most * 1.2);
  add_faults(chart, evidence, range);
  render(chart, png);
}

}  // namespace

void draw_backlog(const props::HistoryIndex& evidence, const std::string& title,
                  const std::filesystem::path& png) {
  Histogram waiting{whole_run(evidence)};
  Histogram overdue = waiting;
  evidence.for_each_record([&](const props::RecordHistory& journey) {
    const props::Instant ended =
        journey.arrived() ? journey.first_delivery().t : std::min(journey.dropped, journey.cancelled);
    for (const auto& [histogram, begun] :
         {std::pair{&waiting, journey.produced->t}, std::pair{&overdue, journey.ready}}) {
      if (begun >= ended) continue;
      histogram->add(begun);
      histogram->add(ended, -1);
    }
  });
  draw(evidence,
       {.title = title + ": backlog",
        .series = {{"waiting", "lines", waiting.totals()}, {"of those, due", "lines", overdue.totals()}}},
       "records", png);
}

void draw_throughput(const props::HistoryIndex& evidence, const std::string& title,
                     const std::filesystem::path& png) {
  Histogram written{whole_run(evidence)};
  Histogram delivered = written;
  evidence.for_each_record([&](const props::RecordHistory& journey) {
    written.add(journey.produced->t);
    for (const props::Delivered* delivery : journey.deliveries) delivered.add(delivery->t);
  });
  draw(evidence,
       {.title = title + ": throughput",
        .series = {{"written to a source", "steps", written.rates()},
                   {"delivered", "steps", delivered.rates()}}},
       "records a second", png);
}

}  // namespace tarry::plots
