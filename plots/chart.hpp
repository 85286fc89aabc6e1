#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tarry::plots {

using Point = std::pair<double, double>;

struct Series {
  std::string label;
  std::string style;  ///< What follows gnuplot's `with`.
  std::vector<Point> points{};
};

struct Chart {
  std::string title;
  std::string commands{};  ///< gnuplot commands, a line each. Users' text goes in only through `literal`.
  std::vector<Series> series{};
  int height = 640;
};

/// One for each series. Colour-blind readers can tell them apart.
const char* colour(std::size_t index);

/// A gnuplot string in which nothing is expanded or run.
std::string literal(std::string_view text);

/// Leaves one point of those that would be drawn on the same spot, and so every outlier.
void thin(std::vector<Point>& points);

/// Also as SVG, beside it. Throws PlotError.
void render(const Chart& chart, const std::filesystem::path& png);

}  // namespace tarry::plots
