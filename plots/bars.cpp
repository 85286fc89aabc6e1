#include <fmt/format.h>

#include <algorithm>

#include "plots/chart.hpp"
#include "plots/plots.hpp"

namespace tarry::plots {

void draw_bars(std::vector<Bar> bars, const std::string& title, const std::string& unit,
               const std::filesystem::path& png) {
  std::ranges::sort(bars, std::greater{}, &Bar::value);
  Chart chart{.title = title,
              .commands = fmt::format(
                  "set ylabel {}\nset yrange [0:*]\nset offsets 0.6, 0.6, graph 0.05, 0\nset boxwidth 0.6\n"
                  "set bmargin 3\nunset key\nset xtics ()\n",
                  gnuplot_string(unit)),
              .series = {{"", fmt::format("boxes fillstyle solid noborder linecolor '{}'", colour(0))}}};
  for (double x = 0; const auto& [label, value] : bars) {
    chart.commands +=
        fmt::format("set xtics add ({0} {1})\nset label '{2:.0f}' at {1},{2} center offset 0,0.8\n",
                    gnuplot_string(label), x, value);
    chart.series[0].points.emplace_back(x++, value);
  }
  render(chart, png);
}

}  // namespace tarry::plots
