#include "plots/chart.hpp"

#include <fmt/format.h>
#include <gnuplot-iostream.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <ranges>
#include <set>
#include <sstream>

#include "plots/plots.hpp"

namespace tarry::plots {
namespace {

bool gnuplot_is_installed() {
  const char* path = std::getenv("PATH");
  std::istringstream folders{path != nullptr ? path : "/usr/bin"};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((folder + "/gnuplot").c_str(), X_OK) == 0) return true;
  }
  return false;
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File create_file(const std::filesystem::path& path) {
  File file{std::fopen(path.c_str(), "wb"), std::fclose};
  if (!file) throw PlotError{fmt::format("cannot write {}", path.string())};
  return file;
}

/// `png` and `svg` are the descriptors of the output files.
void run_gnuplot(const Chart& chart, int png, int svg) {
  Gnuplot gnuplot{"gnuplot --default-settings"};
  gnuplot << "set encoding utf8\n"
          << fmt::format("set title {} font ',15'\n", gnuplot_string(chart.title))
          << "set border 3 linecolor '#606060'\n"
          << "set tics nomirror\n"
          << "set grid ytics back linetype 1 linewidth 0.6 linecolor '#d8d8d8'\n"
          << "set bmargin 7\n"
          << "set key at screen 0.5,0.01 center bottom horizontal reverse Left samplen 2\n"
          << chart.commands;
  std::vector<std::string> clauses;
  for (const Series& series : chart.series) {
    const std::string block = fmt::format("$series{}", clauses.size());
    gnuplot << block << " << e\n";
    gnuplot.send1d(series.points);
    clauses.push_back(fmt::format("{} with {} title {}", series.points.empty() ? "keyentry" : block,
                                  series.style, gnuplot_string(series.label)));
  }
  // gnuplot gives up if no series has a point.
  if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); }))
    clauses.emplace_back("NaN notitle");
  // gnuplot inherits the open files. Their names come from the user, and so must never be part of a command.
  for (const auto& [terminal, file] : {std::pair{"pngcairo", png}, std::pair{"svg dynamic", svg}}) {
    gnuplot << fmt::format(
                   "set terminal {} noenhanced size 1200,{} font 'DejaVu Sans,{}' background 'white'\n",
                   terminal, chart.height, file == svg ? 14 : 11)
            << fmt::format("set output '/dev/fd/{}'\nplot {}\n", file, fmt::join(clauses, ", "));
  }
}

}  // namespace

const char* colour(std::size_t index) {
  constexpr std::array colours{"#1f6fb2", "#d9730d", "#009e73", "#cc79a7", "#56b4e9", "#7a4a00", "#404040"};
  return colours.at(index % colours.size());
}

std::string gnuplot_string(std::string_view text) {
  std::string result = "'";
  for (const char c : text) {
    if (c == '\'') result += c;
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '\'';
}

void remove_overlapping_points(std::vector<Point>& points) {
  constexpr Point cells{500, 250};  // The plot is divided into this grid, and each cell keeps one point.
  if (points.empty()) return;
  const auto [left, right] = std::ranges::minmax(points | std::views::keys);
  const auto [low, high] = std::ranges::minmax(points | std::views::values);
  const Point origin{left, low};
  const Point scale{cells.first / std::max(right - left, 1e-9), cells.second / std::max(high - low, 1.0)};
  std::set<std::pair<int, int>> taken;
  std::erase_if(points, [&](const Point& point) {
    return !taken
                .emplace(static_cast<int>((point.first - origin.first) * scale.first),
                         static_cast<int>((point.second - origin.second) * scale.second))
                .second;
  });
}

void render(const Chart& chart, const std::filesystem::path& png) {
  if (!gnuplot_is_installed()) throw PlotError{"gnuplot is not installed"};
  const File png_file = create_file(png);
  const File svg_file = create_file(std::filesystem::path{png}.replace_extension(".svg"));
  try {
    run_gnuplot(chart, fileno(png_file.get()), fileno(svg_file.get()));
  } catch (const std::ios_base::failure& error) {
    throw PlotError{fmt::format("gnuplot stopped reading: {}", error.what())};
  }
  if (std::filesystem::file_size(png) == 0) {
    throw PlotError{fmt::format("gnuplot did not draw {}", png.string())};
  }
}

}  // namespace tarry::plots
