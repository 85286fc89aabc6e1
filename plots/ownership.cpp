#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "plots/plots.hpp"
#include "plots/time_axis.hpp"

namespace tarry::plots {
namespace {

using Partition = std::pair<std::string, std::int32_t>;  ///< A route's name, and a partition of its source.

/// A period in which one instance owned a partition.
struct OwnershipPeriod {
  int instance;
  props::Instant begin;
  props::Instant end = props::never;
};

std::map<Partition, std::vector<OwnershipPeriod>> ownership_periods(const props::History& history) {
  std::map<Partition, std::vector<OwnershipPeriod>> by_partition;
  const auto end_periods_if = [&](props::Instant time, auto ends) {
    for (auto& [partition, periods] : by_partition) {
      if (periods.back().end == props::never && ends(partition, periods.back().instance))
        periods.back().end = time;
    }
  };
  for (const props::Event& event : history) {
    // Any change to an instance ends its ownership, except that an expulsion affects only one route.
    if (const auto* change = std::get_if<props::InstanceChanged>(&event)) {
      end_periods_if(change->t, [&](const Partition& partition, int instance) {
        return instance == change->instance && (change->state != props::InstanceChanged::State::expelled ||
                                                change->detail == partition.first);
      });
    }
    const auto* assigned = std::get_if<props::Assigned>(&event);
    if (assigned == nullptr) continue;
    // An assignment ends the ownership of the partitions that this instance lost or took from another.
    end_periods_if(assigned->t, [&](const Partition& partition, int instance) {
      const bool in_assignment = std::ranges::count(assigned->partitions, partition.second) > 0;
      return partition.first == assigned->route && in_assignment != (instance == assigned->instance);
    });
    for (const std::int32_t partition : assigned->partitions) {
      std::vector<OwnershipPeriod>& periods = by_partition[{assigned->route, partition}];
      if (periods.empty() || periods.back().end != props::never)
        periods.push_back({assigned->instance, assigned->t});
    }
  }
  return by_partition;
}

}  // namespace

void draw_ownership(const props::HistoryIndex& index, const std::string& title,
                    const std::filesystem::path& png) {
  constexpr std::size_t max_labels = 24;
  const auto by_partition = ownership_periods(*index.history);
  if (by_partition.empty()) return;
  const Range range = whole_run(index);
  const auto rows = static_cast<double>(by_partition.size());
  Chart chart{
      .title = title + ": who had which partition",
      .commands = fmt::format("set xlabel 'time (s)'\nset xrange [0:{}]\nset yrange [{}:{}]\nunset "
                              "grid\nset ytics scale 0 ('' -1000)\n",
                              range.high, rows - 0.4, -0.6 - (rows * 0.2)),
      .height = 260 + (18 * static_cast<int>(std::clamp<std::size_t>(by_partition.size(), 8, max_labels)))};
  add_faults(chart, index, range);
  std::map<int, Series> by_instance;
  std::size_t row = 0;
  for (const auto& [partition, periods] : by_partition) {
    if (row % (1 + ((by_partition.size() - 1) / max_labels)) == 0)
      chart.commands +=
          fmt::format("set ytics add ({} {})\n",
                      gnuplot_tick_label(fmt::format("{}/{}", partition.first, partition.second)), row);
    for (const auto& [instance, begin, end] : periods) {
      const char* instance_colour = colour(static_cast<std::size_t>(instance - 1));
      by_instance.try_emplace(instance, fmt::format("instance {}", instance),
                              fmt::format("boxes fillstyle solid noborder linecolor '{}'", instance_colour));
      chart.commands += fmt::format(
          "set object rectangle from {0},{2} - 0.35 to {1},{2} + 0.35 back fillcolor '{3}' fillstyle solid "
          "noborder\n",
          in_seconds(begin), std::min(in_seconds(end), range.high), row, instance_colour);
    }
    ++row;
  }
  for (auto& [instance, series] : by_instance) chart.series.push_back(std::move(series));
  render(chart, png);
}

}  // namespace tarry::plots
