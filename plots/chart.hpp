#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A thin layer over gnuplot. Each plot fills in a Chart, and `render` draws it.
namespace tarry::plots {

using Point = std::pair<double, double>;  ///< x and y.

/// The lowest and the highest value that an axis shows.
struct Range {
  double low;
  double high;
};

/// Points that are drawn in one style. A series without points only adds an entry to the legend.
struct Series {
  std::string label;  ///< Empty for no entry in the legend.
  std::string style;  ///< The text after gnuplot's `with`, such as "lines linewidth 2".
  std::vector<Point> points{};
};

struct Chart {
  std::string title;
  /// gnuplot commands that run before the plot, one on each line. gnuplot can run shell commands, so any text
  /// from a user must go through `gnuplot_string` first.
  std::string commands{};
  std::vector<Series> series{};
  int height = 640;  ///< In pixels. A long legend adds to it. The width is always 1,200.
};

/// The colour for a series, from a palette of 16 that repeats. Colour-blind readers can tell the first seven
/// apart.
const char* colour(std::size_t index);

/// Quotes text for gnuplot, so that nothing in the text is expanded or run. Control characters become spaces.
std::string gnuplot_string(std::string_view text);

/// The same for the label of a tick, which gnuplot would take for a format.
std::string gnuplot_tick_label(std::string_view text);

/// Keeps one point of those that would be drawn on the same spot. Unlike sampling, this loses no outlier.
void remove_overlapping_points(std::vector<Point>& points);

/// Runs gnuplot and waits for it. Writes the file `png`, and a file of the same name with the extension .svg.
/// Throws PlotError, which may leave empty files behind.
void render(const Chart& chart, const std::filesystem::path& png);

}  // namespace tarry::plots
