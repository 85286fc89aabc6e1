#include "plots/chart.hpp"

#include <fmt/format.h>
#include <gnuplot-iostream.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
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

void send(const Chart& chart, int output) {
  Gnuplot gnuplot{"gnuplot --default-settings"};
  // The file is passed open, so that its name, which is the user's text, is never part of a command.
  gnuplot << "set encoding utf8\n"
          << "set terminal pngcairo noenhanced size 1200,640 font 'DejaVu Sans,11'\n"
          << fmt::format("set output '/dev/fd/{}'\n", output)
          << fmt::format("set title {} font ',13'\n", literal(chart.title))
          << "set border 3 linecolor '#606060'\n"
          << "set tics nomirror\n"
          << "set grid ytics back linetype 1 linewidth 0.6 linecolor '#d8d8d8'\n"
          << "set bmargin 7\n"
          << "set key at screen 0.5,0.01 center bottom horizontal reverse Left samplen 2\n"
          << chart.commands;
  std::vector<std::string> clauses;
  for (const Series& series : chart.series) {
    const char* source = series.points.empty() ? "keyentry" : "'-'";
    clauses.push_back(fmt::format("{} with {} title {}", source, series.style, literal(series.label)));
  }
  gnuplot << fmt::format("plot {}\n", fmt::join(clauses, ", "));
  for (const Series& series : chart.series) {
    if (!series.points.empty()) gnuplot.send1d(series.points);
  }
}

}  // namespace

const char* colour(std::size_t index) {
  constexpr std::array colours{"#1f6fb2", "#d9730d", "#009e73", "#cc79a7", "#56b4e9", "#7a4a00", "#404040"};
  return colours.at(index % colours.size());
}

std::string literal(std::string_view text) {
  std::string result = "'";
  for (const char c : text) {
    if (c == '\'') result += c;
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '\'';
}

void render(const Chart& chart, const std::filesystem::path& png) {
  if (!gnuplot_is_installed()) throw PlotError{"gnuplot is not installed"};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(png.c_str(), "wb"), std::fclose};
  if (!file) throw PlotError{fmt::format("cannot write {}", png.string())};
  try {
    send(chart, fileno(file.get()));
  } catch (const std::ios_base::failure& error) {
    throw PlotError{fmt::format("gnuplot stopped reading: {}", error.what())};
  }
  if (std::filesystem::file_size(png) == 0) {
    throw PlotError{fmt::format("gnuplot did not draw {}", png.string())};
  }
}

}  // namespace tarry::plots
