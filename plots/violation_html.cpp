#include "plots/violation_html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "plots/html.hpp"

namespace tarry::plots {
namespace {

using props::Instant;

constexpr std::size_t max_rows = 40;

/// One row of a record's timeline.
struct Row {
  std::string what;
  std::string who{};
};

using Rows = std::multimap<Instant, Row>;

std::string instance_label(int number) { return number == 0 ? "" : fmt::format("instance {}", number); }

void add_fetches_and_commit(Rows& rows, const props::RecordHistory& record, const props::History& history) {
  const props::Produced& produced = *record.produced;
  const auto is_for_partition = [&](const auto* event) {
    return event != nullptr && event->route == record.route->name && event->partition == produced.partition;
  };
  bool committed = false;
  for (const props::Event& event : history) {
    const auto* fetch = std::get_if<props::Fetched>(&event);
    if (is_for_partition(fetch) && fetch->begin <= produced.offset && produced.offset < fetch->end)
      rows.emplace(fetch->t, Row{"Fetched", instance_label(fetch->instance)});
    const auto* commit = std::get_if<props::Committed>(&event);
    if (!is_for_partition(commit) || commit->offset <= produced.offset || std::exchange(committed, true))
      continue;
    rows.emplace(commit->t, Row{fmt::format("Committed, with the offset {}", commit->offset),
                                instance_label(commit->instance)});
  }
}

void add_deliveries(Rows& rows, const props::RecordHistory& record) {
  for (const props::Delivered* delivery : record.deliveries) {
    const std::string who = instance_label(delivery->instance);
    if (delivery->started) rows.emplace(*delivery->started, Row{"Sent to the handler", who});
    if (delivery->appended.value_or(delivery->t) != delivery->t)
      rows.emplace(delivery->appended.value_or(delivery->t), Row{"Sent in a transaction", who});
    rows.emplace(
        delivery->t,
        Row{fmt::format("Sent{}, and acknowledged by the {}{}",
                        delivery == record.deliveries.front() ? "" : " again",
                        delivery->dead_letter ? "dead-letter topic" : "target",
                        delivery->partition ? fmt::format(" in partition {}", *delivery->partition) : ""),
            who});
  }
}

void add_excuses(Rows& rows, const props::RecordHistory& record, const props::HistoryIndex& index) {
  for (const props::AttemptFailed* attempt : index.events.all<props::AttemptFailed>()) {
    const auto holds_record = [&](const auto& ids) {
      return std::ranges::count(ids, record.produced->id) > 0;
    };
    if (attempt->route == record.route->name &&
        (holds_record(attempt->ids) || holds_record(attempt->bystanders)))
      rows.emplace(attempt->t, Row{"An attempt failed", instance_label(attempt->instance)});
  }
  if (const props::Obstacle* obstacle = record.excuse.obstacle) {
    rows.emplace(obstacle->begin, Row{"Obstacle: " + describe(*obstacle)});
    rows.emplace(record.excuse.until, Row{"Its excuses end"});
  }
  for (const props::Doubt* doubt : record.doubts)
    rows.emplace(doubt->t, Row{"In doubt: " + describe(*doubt)});
}

std::string record_box(const props::RecordHistory& record, std::size_t top) {
  const props::Produced& produced = *record.produced;
  return fmt::format(
      R"(<rect x="1" y="{}" width="460" height="56" rx="6" fill="#eef4fa" stroke="#1f6fb2"/>)"
      R"(<text x="14" y="{}">record {}, at offset {} of partition {}</text><text x="14" y="{}">produced at {}, {}</text>)",
      top, top + 23, static_cast<std::uint64_t>(produced.id), produced.offset, produced.partition, top + 44,
      props::format_instant(produced.t),
      record.arrived() ? "delivered at " + props::format_instant(record.first_delivery().t)
                       : "never delivered");
}

}  // namespace

std::string timeline_table(const props::RecordHistory& record, const props::HistoryIndex& index) {
  Rows rows{{record.produced->sent, {"Produced", "its producer"}},
            {record.produced->t, {"Acknowledged by the source"}}};
  add_fetches_and_commit(rows, record, *index.history);
  if (!record.unreadable()) rows.emplace(record.due, Row{"Due"});
  rows.emplace(record.cancelled, Row{"Cancelled or replaced", "its producer"});
  rows.emplace(record.dropped, Row{"Dropped"});
  if (record.route->scheduled) rows.emplace(record.committed, Row{"Erased from the store"});
  add_deliveries(rows, record);
  add_excuses(rows, record, index);
  rows.erase(props::never);  // Removes the rows for what did not happen.
  const Instant first = rows.begin()->first;
  const Instant last = record.arrived() ? rows.rbegin()->first : props::never;
  for (const props::Fault* fault : index.events.all<props::Fault>()) {
    if (fault->t > last || fault->until < first) continue;
    rows.emplace(
        fault->t,
        Row{fmt::format("Fault: {}, until {}", fault->kind,
                        fault->until == props::never ? "the end" : props::format_instant(fault->until)),
            instance_label(fault->instance)});
  }

  std::string html = fmt::format("<h3>{}</h3>\n<table>\n<tr><th>When<th>What<th>Who\n",
                                 escape_html(props::format_record(record)));
  for (std::size_t row_number = 0; const auto& [time, row] : rows) {
    ++row_number;
    if (row_number <= max_rows / 2 || row_number + (max_rows / 2) > rows.size()) {
      html += fmt::format("<tr><td>{}<td>{}<td>{}\n", props::format_instant(time), escape_html(row.what),
                          row.who);
    } else if (row_number == 1 + (max_rows / 2)) {
      html += fmt::format("<tr><td><td>{} more<td>\n", rows.size() - max_rows);
    }
  }
  return html + (record.arrived() ? "" : "<tr><td><td>Never delivered<td>\n") + "</table>\n";
}

std::string order_cycle_svg(std::span<const props::RecordHistory* const> chain) {
  constexpr std::size_t max_boxes = 6;
  constexpr std::size_t box_spacing = 100;
  const std::size_t boxes = std::min(chain.size(), max_boxes);
  const std::size_t bottom = 1 + ((boxes - 1) * box_spacing);
  std::string svg = fmt::format(
      R"(<svg role="img" aria-label="The order cycle" width="720" viewBox="0 0 720 {}" font-size="15">)"
      R"(<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)",
      bottom + 58);
  for (std::size_t position = 0; position + 1 < boxes; ++position) {
    const std::size_t top = 1 + (position * box_spacing);
    const std::size_t skipped = position + 2 == boxes ? chain.size() - boxes : 0;
    svg += record_box(*chain[position], top);
    svg += fmt::format(
        R"svg(<path d="M60 {}v44" stroke="#404040" stroke-width="2" marker-end="url(#tip)"/><text x="72" y="{}">must precede{}</text>)svg",
        top + 56, top + 83, skipped == 0 ? "" : fmt::format(", by way of {} more", skipped));
  }
  return svg + record_box(*chain.back(), bottom) +
         fmt::format(
             R"svg(<path d="M461 {}h50V29h-50" fill="none" stroke="#c1121f" stroke-width="2" marker-end="url(#tip)"/>)svg"
             R"(<text x="522" y="{}" fill="#c1121f">but was delivered before</text></svg>)"
             "\n",
             bottom + 28, (bottom / 2) + 33);
}

}  // namespace tarry::plots
