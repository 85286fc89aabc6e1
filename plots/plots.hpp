#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "props/checks/history_index.hpp"

// The plots of runs and of benchmarks. Each function runs gnuplot, which needs no display. It writes the file
// `png`, and the same picture beside it as SVG. Each throws PlotError if it cannot draw.
namespace tarry::plots {

/// A plot could not be drawn: gnuplot is missing or failed, a file cannot be written, or there is nothing to
/// draw.
class PlotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One line in a plot of percentiles.
struct Curve {
  std::string label;
  std::vector<props::Duration> sorted{};  ///< The lateness of each record, in ascending order.
  std::size_t lost = 0;
};

/// The points of one run in a scatter plot.
struct Scatter {
  std::string label;
  std::vector<std::pair<props::Instant, props::Duration>> records;  ///< Ready time and lateness.
  std::vector<props::Instant> lost{};  ///< The ready times of the records that never arrived.
};

struct LatenessSummary {
  props::Duration p50;
  props::Duration p99;
  props::Duration max;
};

/// The runs of a sweep that differ only in the value of its first key.
struct SweepLine {
  std::string label;
  std::vector<std::optional<LatenessSummary>> points{};  ///< One for each value. Empty if nothing arrived.
};

struct Bar {
  std::string label;
  double value;
};

/// Plots lateness by percentile, with a dashed line at the `bound` if there is one.
void draw_percentiles(const std::vector<Curve>& curves, std::optional<props::Duration> bound,
                      const std::string& title, const std::filesystem::path& png);

/// Plots the lateness of several runs' records over time, with one colour for each run.
void draw_scatter(const std::vector<Scatter>& scatters, const std::string& title,
                  const std::filesystem::path& png);

/// Plots lateness against the `values` of one setting, which are spaced evenly.
void draw_sweep(const std::string& key, const std::vector<std::string>& values,
                const std::vector<SweepLine>& lines, const std::string& title,
                const std::filesystem::path& png);

/// Draws a bar chart, with the tallest bar first.
void draw_bars(std::vector<Bar> bars, const std::string& title, const std::string& unit,
               const std::filesystem::path& png);

// The remaining functions draw the pictures in one run's report.

/// Plots the lateness of each record against its ready time, with the excused periods shaded.
void draw_lateness_over_time(const props::HistoryIndex& index, const std::string& title,
                             const std::filesystem::path& png);

/// Plots the lateness of the first deliveries by percentile.
void draw_lateness_percentiles(const props::HistoryIndex& index, const std::string& title,
                               const std::filesystem::path& png);

/// Plots how many records were waiting at each time, and how many of those were past their ready time.
void draw_backlog(const props::HistoryIndex& index, const std::string& title,
                  const std::filesystem::path& png);

/// Plots how many records were produced and delivered in each second.
void draw_throughput(const props::HistoryIndex& index, const std::string& title,
                     const std::filesystem::path& png);

/// Plots which instance owned which partition at each time. Writes no file if the history has no assignments.
void draw_ownership(const props::HistoryIndex& index, const std::string& title,
                    const std::filesystem::path& png);

}  // namespace tarry::plots
