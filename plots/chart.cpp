#include "plots/chart.hpp"

#include <fmt/format.h>
#include <gnuplot-iostream.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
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

/// The rows and columns of the legend, which is below the plot.
struct LegendLayout {
  static constexpr std::size_t max_label_bytes = 110;
  static constexpr int row_height = 22;

  explicit LegendLayout(const std::vector<Series>& all) {
    constexpr std::size_t characters_across = 125;
    constexpr std::size_t sample_characters = 8;
    std::size_t entries = 0;
    std::size_t longest = 0;
    for (const Series& series : all) {
      entries += series.label.empty() ? 0U : 1U;
      longest = std::max(longest, std::min(series.label.size(), max_label_bytes));
    }
    columns = std::max<std::size_t>(characters_across / (longest + sample_characters), 1);
    rows = std::max(static_cast<int>((entries + columns - 1) / columns), 2);
  }

  std::size_t columns;
  int rows;
};

/// Leaves out the middle of a long text, and no part of a character.
std::string shortened(const std::string& text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const auto boundary = [&](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
    return at;
  };
  return text.substr(0, boundary(max_bytes / 2)) + "…" + text.substr(boundary(text.size() - (max_bytes / 2)));
}

/// `png` and `svg` are the descriptors of the output files.
void run_gnuplot(const Chart& chart, int png, int svg) {
  constexpr std::size_t max_title_bytes = 100;
  const LegendLayout legend{chart.series};
  const int height = chart.height + ((legend.rows - 2) * LegendLayout::row_height);
  Gnuplot gnuplot{"gnuplot --default-settings"};
  gnuplot << "set encoding utf8\n"
          << fmt::format("set title {} font ',15'\n", gnuplot_string(shortened(chart.title, max_title_bytes)))
          << "set border 3 linecolor '#606060'\n"
          << "set tics nomirror\n"
          << "set grid ytics back linetype 1 linewidth 0.6 linecolor '#d8d8d8'\n"
          << fmt::format("set bmargin at screen {}\n",
                         (80.0 + (legend.rows * LegendLayout::row_height)) / height)
          << fmt::format(
                 "set key at screen 0.5,0.01 center bottom horizontal maxcols {} reverse Left samplen 3\n",
                 legend.columns)
          << chart.commands;
  std::vector<std::string> clauses;
  for (const Series& series : chart.series) {
    const std::string block = fmt::format("$series{}", clauses.size());
    gnuplot << block << " << e\n";
    gnuplot.send1d(series.points);
    clauses.push_back(fmt::format("{} with {} title {}", series.points.empty() ? "keyentry" : block,
                                  series.style,
                                  gnuplot_string(shortened(series.label, LegendLayout::max_label_bytes))));
  }
  // gnuplot gives up if no series has a point.
  if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); }))
    clauses.emplace_back("NaN notitle");
  // gnuplot inherits the open files. Their names come from the user, and so must never be part of a command.
  for (const auto& [terminal, file] : {std::pair{"pngcairo", png}, std::pair{"svg dynamic", svg}}) {
    gnuplot << fmt::format(
                   "set terminal {} noenhanced size 1200,{} font 'DejaVu Sans,{}' background 'white'\n",
                   terminal, height, file == svg ? 14 : 11)
            << fmt::format("set output '/dev/fd/{}'\nplot {}\n", file, fmt::join(clauses, ", "));
  }
}

}  // namespace

const char* colour(std::size_t index) {
  constexpr std::array colours{"#1f6fb2", "#d9730d", "#009e73", "#cc79a7", "#56b4e9", "#7a4a00",
                               "#404040", "#d4b800", "#7b3fb5", "#e03c31", "#86c232", "#002d72",
                               "#ff9f80", "#00c2c2", "#8c0046", "#a0a0a0"};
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

std::string gnuplot_tick_label(std::string_view text) {
  return gnuplot_string(boost::replace_all_copy(std::string{text}, "%", "%%"));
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
