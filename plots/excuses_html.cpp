#include "plots/excuses_html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "plots/html.hpp"
#include "props/checks/checks.hpp"

namespace tarry::plots {
namespace {

constexpr std::size_t max_causes = 100;

/// What one event excused.
struct Excused {
  std::size_t late = 0;
  props::Duration latest{};
  std::size_t repeats = 0;
  std::size_t held = 0;
};

/// The event's time, the route, and the event's description.
using Cause = std::tuple<props::Instant, std::string, std::string>;

std::map<Cause, Excused> count_excuses(const props::HistoryIndex& index) {
  std::map<Cause, Excused> rows;
  std::map<const props::Obstacle*, Excused*> row_of;  // Saves describing an obstacle again for each record.
  index.for_each_record([&](const props::RecordHistory& record) {
    for (const props::Doubt* doubt : record.doubts)
      ++rows[{doubt->t, record.route->name, describe(*doubt)}].repeats;
    const props::Obstacle* obstacle = record.excuse.obstacle;
    const bool late =
        record.delivered() && props::classify_lateness(record, index) == props::LatenessClass::excused;
    if (obstacle == nullptr || (!late && !props::is_held(record))) return;
    Excused*& row = row_of[obstacle];
    if (row == nullptr) row = &rows[{obstacle->begin, record.route->name, describe(*obstacle)}];
    ++(late ? row->late : row->held);
    if (late) row->latest = std::max(row->latest, props::lateness(record));
  });
  return rows;
}

std::string cell(std::size_t count) { return count == 0 ? "" : std::to_string(count); }

}  // namespace

std::string excuses_section(const props::HistoryIndex& index) {
  const std::map<Cause, Excused> rows = count_excuses(index);
  if (rows.empty()) return "";
  std::string html =
      "<h2>Excuses</h2>\n<table>\n<tr><th>Route<th>What was observed<th>Late "
      "records<th>Latest<th>Repeats<th>Held\n";
  for (const auto& [cause, row] : rows | std::views::take(max_causes)) {
    const auto& [time, route, description] = cause;
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}<td>{}\n", escape_html(route),
                        escape_html(description), cell(row.late),
                        row.late == 0 ? "" : props::format_milliseconds(row.latest), cell(row.repeats),
                        cell(row.held));
  }
  if (rows.size() > max_causes)
    html += fmt::format("<tr><td><td>{} more<td><td><td><td>\n", rows.size() - max_causes);
  return html + "</table>\n";
}

}  // namespace tarry::plots
