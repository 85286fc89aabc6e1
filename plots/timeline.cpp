#include "plots/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "plots/html.hpp"

namespace tarry::plots {
namespace {

using props::Instant;

constexpr std::size_t most_rows = 40;

struct Step {
  std::string what;
  std::string who{};
};

using Steps = std::multimap<Instant, Step>;

std::string instance(int number) { return number == 0 ? "" : fmt::format("instance {}", number); }

void add_fetches_and_commit(Steps& steps, const props::RecordHistory& journey,
                            const props::History& history) {
  const props::Produced& record = *journey.produced;
  const auto is_ours = [&](const auto* event) {
    return event != nullptr && event->route == journey.route->name && event->partition == record.partition;
  };
  bool committed = false;
  for (const props::Event& event : history) {
    const auto* fetch = std::get_if<props::Fetched>(&event);
    if (is_ours(fetch) && fetch->begin <= record.offset && record.offset < fetch->end)
      steps.emplace(fetch->t, Step{"Fetched", instance(fetch->instance)});
    const auto* commit = std::get_if<props::Committed>(&event);
    if (!is_ours(commit) || commit->offset <= record.offset || std::exchange(committed, true)) continue;
    steps.emplace(commit->t, Step{fmt::format("Committed, with the offset {}", commit->offset),
                                  instance(commit->instance)});
  }
}

void add_deliveries(Steps& steps, const props::RecordHistory& journey) {
  for (const props::Delivered* delivery : journey.deliveries) {
    const std::string who = instance(delivery->instance);
    if (delivery->started) steps.emplace(*delivery->started, Step{"Sent to the handler", who});
    if (delivery->appended.value_or(delivery->t) != delivery->t)
      steps.emplace(delivery->appended.value_or(delivery->t), Step{"Sent in a transaction", who});
    steps.emplace(
        delivery->t,
        Step{fmt::format("Sent{}, and acknowledged by the {}{}",
                         delivery == journey.deliveries.front() ? "" : " again",
                         delivery->dead_letter ? "dead-letter topic" : "target",
                         delivery->partition ? fmt::format(" in partition {}", *delivery->partition) : ""),
             who});
  }
}

std::string box(const props::RecordHistory& journey, std::size_t top) {
  const props::Produced& record = *journey.produced;
  return fmt::format(
      R"(<rect x="1" y="{}" width="460" height="56" rx="6" fill="#eef4fa" stroke="#1f6fb2"/>)"
      R"(<text x="14" y="{}">record {}, at offset {} of partition {}</text><text x="14" y="{}">produced at {}, {}</text>)",
      top, top + 23, static_cast<std::uint64_t>(record.id), record.offset, record.partition, top + 44,
      props::format_instant(record.t),
      journey.arrived() ? "delivered at " + props::format_instant(journey.first_delivery().t)
                        : "never delivered");
}

}  // namespace

std::string story_table(const props::RecordHistory& journey, const props::HistoryIndex& evidence) {
  Steps steps{{journey.produced->sent, {"Produced", "its producer"}},
              {journey.produced->t, {"Acknowledged by the source"}}};
  add_fetches_and_commit(steps, journey, *evidence.history);
  if (!journey.unreadable()) steps.emplace(journey.due, Step{"Due"});
  steps.emplace(journey.cancelled, Step{"Cancelled or replaced", "its producer"});
  steps.emplace(journey.dropped, Step{"Dropped"});
  if (journey.route->scheduled) steps.emplace(journey.committed, Step{"Erased from the store"});
  add_deliveries(steps, journey);
  steps.erase(props::never);
  const Instant first = steps.begin()->first;
  const Instant last = journey.arrived() ? steps.rbegin()->first : props::never;
  for (const props::Fault* fault : evidence.faults) {
    if (fault->t > last || fault->until < first) continue;
    steps.emplace(
        fault->t,
        Step{fmt::format("Fault: {}, until {}", fault->kind,
                         fault->until == props::never ? "the end" : props::format_instant(fault->until)),
             instance(fault->instance)});
  }

  std::string html = fmt::format("<h3>{}</h3>\n<table>\n<tr><th>When<th>What<th>Who\n",
                                 escape_html(props::format_record(journey)));
  for (std::size_t row = 0; const auto& [time, step] : steps) {
    ++row;
    if (row <= most_rows / 2 || row + (most_rows / 2) > steps.size()) {
      html += fmt::format("<tr><td>{}<td>{}<td>{}\n", props::format_instant(time), escape_html(step.what),
                          step.who);
    } else if (row == 1 + (most_rows / 2)) {
      html += fmt::format("<tr><td><td>{} more<td>\n", steps.size() - most_rows);
    }
  }
  return html + (journey.arrived() ? "" : "<tr><td><td>Never delivered<td>\n") + "</table>\n";
}

std::string cycle_picture(std::span<const props::RecordHistory* const> chain) {
  constexpr std::size_t most_boxes = 6;
  constexpr std::size_t pitch = 100;
  const std::size_t boxes = std::min(chain.size(), most_boxes);
  const std::size_t bottom = 1 + ((boxes - 1) * pitch);
  std::string svg = fmt::format(
      R"(<svg role="img" aria-label="The order cycle" width="720" viewBox="0 0 720 {}" font-size="15">)"
      R"(<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)",
      bottom + 58);
  for (std::size_t index = 0; index + 1 < boxes; ++index) {
    const std::size_t top = 1 + (index * pitch);
    const std::size_t skipped = index + 2 == boxes ? chain.size() - boxes : 0;
    svg += box(*chain[index], top);
    svg += fmt::format(
        R"svg(<path d="M60 {}v44" stroke="#404040" stroke-width="2" marker-end="url(#tip)"/><text x="72" y="{}">must precede{}</text>)svg",
        top + 56, top + 83, skipped == 0 ? "" : fmt::format(", by way of {} more", skipped));
  }
  return svg + box(*chain.back(), bottom) +
         fmt::format(
             R"svg(<path d="M461 {}h50V29h-50" fill="none" stroke="#c1121f" stroke-width="2" marker-end="url(#tip)"/>)svg"
             R"(<text x="522" y="{}" fill="#c1121f">but was delivered before</text></svg>)"
             "\n",
             bottom + 28, (bottom / 2) + 33);
}

}  // namespace tarry::plots
