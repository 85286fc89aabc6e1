#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "props/checks/history_index.hpp"

// Each picture is written as PNG, and beside it as SVG. None needs a display.
namespace tarry::plots {

/// gnuplot is missing, or drew nothing.
class PlotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Curve {
  std::string label;
  std::vector<props::Duration> sorted{};  ///< Lateness, ascending.
};

struct Scatter {
  std::string label;
  std::vector<std::pair<props::Instant, props::Duration>> records;  ///< When each was ready, and how late.
};

struct Bar {
  std::string label;
  double value;
};

/// Lateness by percentile, with a line at the bound.
void draw_percentiles(const std::vector<Curve>& curves, std::optional<props::Duration> bound,
                      const std::string& title, const std::filesystem::path& png);

/// The lateness of several runs' records over time.
void draw_scatter(const std::vector<Scatter>& clouds, const std::string& title,
                  const std::filesystem::path& png);

/// The tallest first.
void draw_bars(std::vector<Bar> bars, const std::string& title, const std::string& unit,
               const std::filesystem::path& png);

/// The lateness of each record over time, with the fault windows shaded.
void draw_precision(const props::HistoryIndex& evidence, const std::string& title,
                    const std::filesystem::path& png);

/// Lateness by percentile.
void draw_latency(const props::HistoryIndex& evidence, const std::string& title,
                  const std::filesystem::path& png);

/// How many records were waiting, and how many of those were due.
void draw_backlog(const props::HistoryIndex& evidence, const std::string& title,
                  const std::filesystem::path& png);

/// Records written and delivered each second.
void draw_throughput(const props::HistoryIndex& evidence, const std::string& title,
                     const std::filesystem::path& png);

/// Which instance had which partition, with the faults.
void draw_ownership(const props::HistoryIndex& evidence, const std::string& title,
                    const std::filesystem::path& png);

}  // namespace tarry::plots
