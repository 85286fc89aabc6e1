#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "plots/plots.hpp"
#include "plots/time_axis.hpp"

namespace tarry::plots {
namespace {

using Partition = std::pair<std::string, std::int32_t>;  ///< Of a route.

struct Tenure {
  int instance;
  props::Instant begin;
  props::Instant end = props::never;
};

std::map<Partition, std::vector<Tenure>> tenures_in(const props::History& history) {
  std::map<Partition, std::vector<Tenure>> all;
  const auto end_where = [&](props::Instant time, auto ends) {
    for (auto& [partition, tenures] : all) {
      if (tenures.back().end == props::never && ends(partition, tenures.back().instance))
        tenures.back().end = time;
    }
  };
  for (const props::Event& event : history) {
    if (const auto* change = std::get_if<props::InstanceChanged>(&event)) {
      end_where(change->t, [&](const Partition& partition, int instance) {
        return instance == change->instance && (change->state != props::InstanceChanged::State::expelled ||
                                                change->detail == partition.first);
      });
    }
    const auto* assigned = std::get_if<props::Assigned>(&event);
    if (assigned == nullptr) continue;
    end_where(assigned->t, [&](const Partition& partition, int instance) {
      const bool named = std::ranges::count(assigned->partitions, partition.second) > 0;
      return partition.first == assigned->route && named != (instance == assigned->instance);
    });
    for (const std::int32_t partition : assigned->partitions) {
      std::vector<Tenure>& tenures = all[{assigned->route, partition}];
      if (tenures.empty() || tenures.back().end != props::never)
        tenures.push_back({assigned->instance, assigned->t});
    }
  }
  return all;
}

}  // namespace

void draw_ownership(const props::HistoryIndex& evidence, const std::string& title,
                    const std::filesystem::path& png) {
  constexpr std::size_t most_labels = 24;
  const auto all = tenures_in(*evidence.history);
  if (all.empty()) return;
  const Point range = whole_run(evidence);
  const auto rows = static_cast<double>(all.size());
  Chart chart{.title = title + ": who had which partition",
              .commands = fmt::format("set xlabel 'time (s)'\nset xrange [0:{}]\nset yrange [{}:{}]\nunset "
                                      "grid\nset ytics scale 0 ('' -1000)\n",
                                      range.second, rows - 0.4, -0.6 - (rows * 0.2)),
              .height = 260 + (18 * static_cast<int>(std::clamp<std::size_t>(all.size(), 8, most_labels)))};
  add_faults(chart, evidence, range);
  std::map<int, Series> by_instance;
  std::size_t row = 0;
  for (const auto& [partition, tenures] : all) {
    if (row % (1 + ((all.size() - 1) / most_labels)) == 0)
      chart.commands += fmt::format("set ytics add ({} {})\n",
                                    literal(fmt::format("{}/{}", partition.first, partition.second)), row);
    for (const auto& [instance, begin, end] : tenures) {
      const char* own = colour(static_cast<std::size_t>(instance - 1));
      by_instance.try_emplace(instance, fmt::format("instance {}", instance),
                              fmt::format("boxes fillstyle solid noborder linecolor '{}'", own));
      chart.commands += fmt::format(
          "set object rectangle from {0},{2} - 0.35 to {1},{2} + 0.35 back fillcolor '{3}' fillstyle solid "
          "noborder\n",
          in_seconds(begin), std::min(in_seconds(end), range.second), row, own);
    }
    ++row;
  }
  for (auto& [instance, series] : by_instance) chart.series.push_back(std::move(series));
  render(chart, png);
}

}  // namespace tarry::plots
