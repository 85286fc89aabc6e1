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

/// The lateness of each record over time, with the fault windows shaded. Needs no display.
void draw_precision(const props::Evidence& evidence, const std::string& title,
                    const std::filesystem::path& png);

/// Lateness by percentile. Needs no display.
void draw_latency(const props::Evidence& evidence, const std::string& title,
                  const std::filesystem::path& png);

}  // namespace tarry::plots
