#include "plots/timeline_html.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "plots/html.hpp"
#include "plots/timeline.hpp"

namespace tarry::plots {
namespace {

constexpr std::size_t max_steps = 40;
constexpr std::size_t max_lanes_with_idle_ones = 10;
constexpr std::ptrdiff_t lane_width = 76;  // The page's style sheet draws the lines, at this spacing.

using Lanes = std::set<Lane>;

Lanes lanes_for(const Timeline& steps, const props::HistoryIndex& index, int brokers) {
  Lanes busy;
  for (const auto& [time, step] : steps) {
    if (step.from) busy.insert(*step.from);
    if (step.to) busy.insert(*step.to);
  }
  Lanes all = busy;
  for (const props::InstanceChanged* change : index.events.all<props::InstanceChanged>())
    all.insert({Lane::Kind::instance, change->instance});
  for (int broker = 1; broker <= brokers; ++broker) all.insert({Lane::Kind::broker, broker});
  return all.size() <= max_lanes_with_idle_ones ? all : busy;
}

std::string lane_name(const Lane& lane) {
  constexpr std::array names{"producer", "instance", "broker", "target"};
  const std::string name = names.at(static_cast<std::size_t>(lane.kind));
  return lane.number == 0 ? name : fmt::format("{} {}", name, lane.number);
}

std::ptrdiff_t lane_x(const Lanes& lanes, const Lane& lane) {
  return (std::distance(lanes.begin(), lanes.find(lane)) * lane_width) + (lane_width / 2);
}

std::string lanes_svg(const Lanes& lanes, const std::string& label, const std::string& content) {
  return fmt::format(R"(<svg role="img" aria-label="{}" width="{}" height="24" font-size="12">{}</svg>)",
                     label, std::ssize(lanes) * lane_width, content);
}

std::string lane_headings(const Lanes& lanes) {
  std::string names;
  for (const Lane& lane : lanes)
    names += fmt::format(R"(<text x="{}" y="17" text-anchor="middle">{}</text>)", lane_x(lanes, lane),
                         lane_name(lane));
  return lanes_svg(lanes, "Who", names);
}

std::string step_svg(const Lanes& lanes, const TimelineStep& step) {
  if (!step.from) return "";
  const char* colour_name = step.is_trouble ? "#c1121f" : "#1f6fb2";
  const std::ptrdiff_t from = lane_x(lanes, *step.from);
  const std::string dot = fmt::format(R"(<circle cx="{}" cy="12" r="5" fill="{}"/>)", from, colour_name);
  if (!step.to) return lanes_svg(lanes, lane_name(*step.from), dot);
  const std::ptrdiff_t to = lane_x(lanes, *step.to);
  return lanes_svg(
      lanes, fmt::format("{} to {}", lane_name(*step.from), lane_name(*step.to)),
      dot + fmt::format(
                R"(<path d="M{0} 12H{1}m{2} -5L{1} 12l{2} 5" fill="none" stroke="{3}" stroke-width="2"/>)",
                from, to, to > from ? -9 : 9, colour_name));
}

}  // namespace

std::string timeline_table(const props::RecordHistory& record, const props::HistoryIndex& index,
                           int brokers) {
  const Timeline steps = timeline_of(record, index);
  const Lanes lanes = lanes_for(steps, index, brokers);
  std::string html = fmt::format(
      "<h3>{}</h3>\n<div class=scrolls><table>\n<tr><th>When<th style=\"padding-right: 0\">{}<th>What\n",
      escape_html(props::format_record(record)), lane_headings(lanes));
  const auto add_row = [&](const std::string& when, const TimelineStep& step) {
    html += fmt::format("<tr><td>{}<td class=lanes>{}<td>{}\n", when, step_svg(lanes, step),
                        escape_html(step.what));
  };
  for (std::size_t number = 0; const auto& [time, step] : steps) {
    ++number;
    if (number <= max_steps / 2 || number + (max_steps / 2) > steps.size()) {
      add_row(props::format_instant(time), step);
    } else if (number == 1 + (max_steps / 2)) {
      add_row("", {fmt::format("{} more", steps.size() - max_steps)});
    }
  }
  if (!record.arrived()) add_row("", {"Never delivered"});
  return html + "</table></div>\n";
}

}  // namespace tarry::plots
