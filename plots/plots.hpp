#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "props/evidence.hpp"

namespace tarry::plots {

/// gnuplot is missing, or drew nothing.
class PlotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Curve {
  std::string label;
  std::vector<props::Duration> sorted;  ///< Lateness, ascending.
};

struct Bar {
  std::string label;
  double value;
};

/// Lateness by percentile, with a line at the bound.
void draw_percentiles(const std::vector<Curve>& curves, std::optional<props::Duration> bound,
                      const std::string& title, const std::filesystem::path& png);

/// The tallest first.
void draw_bars(std::vector<Bar> bars, const std::string& title, const std::string& unit,
               const std::filesystem::path& png);

/// The lateness of each record over time, with the fault windows shaded. Needs no display.
void draw_precision(const props::Evidence& evidence, const std::string& title,
                    const std::filesystem::path& png);

/// Lateness by percentile. Needs no display.
void draw_latency(const props::Evidence& evidence, const std::string& title,
                  const std::filesystem::path& png);

}  // namespace tarry::plots
