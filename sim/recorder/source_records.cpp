#include "sim/recorder/source_records.hpp"

#include <algorithm>

#include "sim/recorder/delivered_record.hpp"
#include "sim/recorder/operator_records.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/partitioner.hpp"
#include "sim/workload/payload.hpp"
#include "sim/workload/schedule_headers.hpp"

namespace tarry::sim {
namespace {

std::size_t outputs_of(props::RecordId id, const Scenario& scenario) {
  const Workload* workload = workload_of(id, scenario);
  return workload != nullptr ? workload->outputs : 1;
}

/// Under a fault that never heals, a route can repeat a record for ever, or send it round a retry topic.
std::size_t awaited_copies(std::span<const props::RecordId> tokens, const Scenario& scenario) {
  return 100 * std::max<std::size_t>(tokens.empty() ? 1 : outputs_of(tokens.front(), scenario), 1);
}

}  // namespace

Instant timestamp_of(const Record& record) {
  return record.timestamp ? record.timestamp->time_since_epoch() - wall_clock_at_start : now();
}

SourceRecords::SourceRecords(const Scenario& scenario, props::History& history,
                             std::vector<RouteProgress>& routes)
    : scenario_{&scenario},
      history_{&history},
      routes_{&routes},
      index_{count_records(scenario)},
      next_id_{count_records(scenario)} {}

void SourceRecords::add_from_workload(const Append& append, const Record& record, props::RecordId id) {
  add(append, record,
      {.id = id, .tokens = index_.known_ids_in(record), .outputs = outputs_of(id, *scenario_)});
}

std::optional<props::RecordId> SourceRecords::add_unreported(const ClientInfo& client, const Append& append,
                                                             const Record& record) {
  Entry entry{.id = props::RecordId{next_id_++}, .tokens = index_.known_ids_in(record)};
  const auto addressee = std::ranges::find_if(*routes_, [&](const RouteProgress& each) {
    return each.route().from == append.topic && is_meant_for(each.route(), record);
  });
  if (addressee == routes_->end()) return std::nullopt;
  const Route& route = addressee->route();
  const std::optional<Duration> due = due_time_written(route.schedule, record);
  entry.is_awaited = index_.count_copies(entry.tokens, *addressee) < awaited_copies(entry.tokens, *scenario_);
  history_->emplace_back(props::Produced{
      .t = now(),
      .id = entry.id,
      .topic = std::string_view{append.topic},
      .partition = append.partition,
      .partitions = infer_partition_count(record.key, append.partition, append.partition_count,
                                          scenario_->config.kafka),
      .offset = record.offset,
      .key = key_of_delivery(route.schedule, record),
      .sent = timestamp_of(record) - client.process->host->wall_clock_offset,
      .timestamp = timestamp_of(record),
      .fingerprint = fingerprint_of(record),
      .due = due ? std::optional{*due - wall_clock_at_start} : std::nullopt,
      .bytes = record.size(),
      .only_for_route = last_header(record, "tarry-redrive") ? route.name : "",
      .not_awaited = !entry.is_awaited,
  });
  add(append, record, entry);
  return entry.id;
}

props::RecordId SourceRecords::new_token() {
  const props::RecordId id{next_id_++};
  index_.expect(id);
  return id;
}

void SourceRecords::add(const Append& append, const Record& record, const Entry& entry) {
  for (RouteProgress& progress : *routes_) {
    const Route& route = progress.route();
    if (route.from != append.topic || !is_meant_for(route, record)) continue;
    const RouteProgress::Place place =
        progress.append(append.partition, record, entry.id, only_consumes(route) ? 0 : entry.outputs);
    // A route that blocks keeps an unreadable record in its store for ever, so the run must not wait for it.
    if (route.schedule != Schedule::none && route.on_give_up == GiveUp::block && is_unreadable(record))
      progress.mark_finished(place);
    index_.add(entry.tokens, {&progress, entry.id, place});
    if (!entry.is_awaited) progress.stop_awaiting(place);
  }
}

}  // namespace tarry::sim
