#include "props/checks/history_index.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "props/checks/excuses/excuse_records.hpp"
#include "props/checks/excuses/explain_repeats.hpp"
#include "props/checks/happens_before.hpp"

namespace tarry::props {
namespace {

using Log = std::pair<std::int32_t, Instant>;

std::pair<Log, std::int64_t> source_position(const RecordHistory& record) {
  return {log_of(record), record.produced->offset};
}

/// When the route's source was next deleted after the event. Their addresses give their order in the history.
Instant next_deletion(const void* event, const Route& route, const EventsByType& events) {
  for (const TopicDeleted* deletion : events.all<TopicDeleted>()) {
    if (deletion->topic == route.from && std::less<const void*>{}(event, deletion)) return deletion->t;
  }
  return never;
}

Log log_of(const auto& event, const Route& route, const EventsByType& events) {
  return {event.partition, next_deletion(&event, route, events)};
}

/// Makes a RecordHistory, with its due time, for each record that was produced to the route's source.
std::vector<RecordHistory> records_of_source(const Route& route, const EventsByType& events) {
  // Sorting these is several times as fast as sorting the records, whose positions are behind a pointer.
  std::vector<std::tuple<Log, std::int64_t, const Produced*>> positions;
  for (const Produced* produced : events.all<Produced>()) {
    if (produced->topic == route.from &&
        (produced->only_for_route.empty() || produced->only_for_route == route.name))
      positions.emplace_back(log_of(*produced, route, events), produced->offset, produced);
  }
  std::ranges::sort(positions);
  std::vector<RecordHistory> records;
  records.reserve(positions.size());
  for (const auto& [log, offset, produced] : positions) {
    const Instant from = delay_start(produced->timestamp, produced->sent);
    const Instant due = route.scheduled ? produced->due.value_or(produced->sent) : from + route.delay;
    records.push_back({.route = &route, .produced = produced, .due = due, .source_deleted = log.second});
  }
  return records;
}

using RecordsById = absl::flat_hash_map<RecordId, RecordHistory*>;

RecordsById records_by_id(HistoryIndex::RouteIndex& route_index) {
  RecordsById by_id{route_index.records.size()};
  for (RecordHistory& record : route_index.records) by_id.emplace(record.produced->id, &record);
  return by_id;
}

void add_deliveries_and_drops(HistoryIndex::RouteIndex& route_index,
                              std::span<const Delivered* const> deliveries,
                              std::span<const Dropped* const> drops,
                              std::vector<const Delivered*>& unexpected) {
  const RecordsById by_id = records_by_id(route_index);
  for (const Delivered* delivery : deliveries) {
    if (delivery->route != route_index.route->name) continue;
    const auto found = delivery->id ? by_id.find(*delivery->id) : by_id.end();
    if (found == by_id.end()) {
      unexpected.push_back(delivery);
    } else {
      found->second->deliveries.push_back(delivery);
    }
  }
  for (const Dropped* drop : drops) {
    const auto found = by_id.find(drop->id);
    if (drop->route == route_index.route->name && found != by_id.end()) found->second->dropped = drop->t;
  }
}

/// Nobody can read a copy whose topic was deleted before its transaction ended. So another copy does not
/// repeat it.
void forget_unreadable_copies(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  for (const TopicDeleted* deletion : events.all<TopicDeleted>()) {
    const auto is_unreadable = [&, &route = *route_index.route](const Delivered* copy) {
      return copy->appended.value_or(never) < deletion->t && deletion->t <= copy->t &&
             (copy->dead_letter ? deletion->topic == route.dead_letter
                                : std::ranges::count(route.target_topics, deletion->topic) > 0);
    };
    for (RecordHistory& record : route_index.records) {
      if (std::ranges::all_of(record.deliveries, is_unreadable)) continue;
      record.deliveries.erase(std::ranges::remove_if(record.deliveries, is_unreadable).begin(),
                              record.deliveries.end());
    }
  }
}

/// The records at the offsets [begin, end) of a partition.
std::span<RecordHistory> records_between(HistoryIndex::RouteIndex& route_index, Log log, std::int64_t begin,
                                         std::int64_t end) {
  const auto first =
      std::ranges::lower_bound(route_index.records, std::pair{log, begin}, {}, source_position);
  return {first, std::find_if(first, route_index.records.end(), [&](const RecordHistory& record) {
            return source_position(record) >= std::pair{log, end};
          })};
}

void add_fetches(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  for (const Fetched* fetch : events.all<Fetched>()) {
    if (fetch->route != route_index.route->name) continue;
    for (RecordHistory& record :
         records_between(route_index, log_of(*fetch, *route_index.route, events), fetch->begin, fetch->end)) {
      if (fetch->t <= record.finished()) record.fetched = fetch->t;
    }
  }
}

void add_deletions(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  for (const Deleted* deletion : events.all<Deleted>()) {
    if (deletion->topic != route_index.route->from) continue;
    for (RecordHistory& record : records_between(route_index, log_of(*deletion, *route_index.route, events),
                                                 deletion->begin, deletion->end)) {
      if (record.deletion == nullptr) record.deletion = deletion;
    }
  }
}

/// Calls `visit` for each record, with the time at which the committed offset first passed it.
void for_each_committed(HistoryIndex::RouteIndex& route_index, const EventsByType& events, auto visit) {
  std::map<Log, std::int64_t> highest_commits;
  for (const Committed* commit : events.all<Committed>()) {
    if (commit->route != route_index.route->name) continue;
    const Log log = log_of(*commit, *route_index.route, events);
    std::int64_t& from = highest_commits[log];
    for (RecordHistory& record : records_between(route_index, log, from, commit->offset))
      visit(record, commit->t);
    from = std::max(from, commit->offset);
  }
}

void add_commands(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  using enum CommandRecorded::Kind;
  if (events.all<CommandRecorded>().empty()) return;
  const RecordsById by_id = records_by_id(route_index);
  for (const CommandRecorded* command : events.all<CommandRecorded>() | std::views::reverse) {
    const auto found = command->id ? by_id.find(*command->id) : by_id.end();
    if (command->route != route_index.route->name || found == by_id.end()) continue;
    RecordHistory& record = *found->second;
    if (command->kind == skip || command->kind == drop) record.skip = command;
    if (command->kind == cancel) record.cancelled = (record.cancel = command)->t;
    if (command->kind == fire && command->t < record.due) record.due = (record.fire = command)->t;
  }
}

void add_pauses(HistoryIndex::RouteIndex& route_index) {
  for (RecordHistory& record : route_index.records) record.resumed = record.ready;
  for (const Obstacle& pause : route_index.obstacles->all()) {
    if (pause.kind != Obstacle::Kind::paused) continue;
    for (RecordHistory& record : route_index.records) {
      if (pause.begin <= record.finished()) record.resumed = std::max(record.resumed, pause.end);
    }
  }
}

/// The earliest true time at which some instance's clock may show `due`. A clock that is ahead makes a record
/// seem due sooner, by exactly as much as the clock is ahead.
Instant earliest_apparent_due(Instant due, std::span<const ClockOff* const> clocks) {
  Duration total_ahead{};
  for (const ClockOff* clock : clocks) total_ahead += std::max(clock->by, Duration::zero());
  Instant earliest = due;
  for (const ClockOff* clock : clocks) {
    if (clock->t <= due && clock->until >= due - total_ahead)
      earliest -= std::max(clock->by, Duration::zero());
  }
  return earliest;
}

/// How long before the due time a cancel must be acknowledged in order to count. That is the shorter of the
/// route's grace and `Spec::late`. While an obstacle may keep the route from reading its source, it is always
/// the grace.
Duration cancel_lead_time(const RecordHistory& record, const RouteObstacles& obstacles, const Spec& spec) {
  const Duration grace = record.route->grace.value_or(spec.late);
  return grace <= spec.late || obstacles.any().overlap(record.due - grace, record.due) ? grace : spec.late;
}

/// Sets the cancel deadline and the cancel time of each record on a schedule route.
void add_cancels(HistoryIndex::RouteIndex& route_index, const EventsByType& events, const Spec& spec) {
  const RecordsById by_id = records_by_id(route_index);
  for (RecordHistory& record : route_index.records) {
    record.cancel_deadline = earliest_apparent_due(record.due, events.all<ClockOff>()) -
                             cancel_lead_time(record, *route_index.obstacles, spec);
  }
  for (const Cancelled* cancel : events.all<Cancelled>()) {
    if (const auto found = by_id.find(cancel->id); found != by_id.end())
      found->second->cancelled = std::min(found->second->cancelled, cancel->t);
  }
}

/// A record on a schedule route counts as committed when it leaves the store.
void add_commit_times(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  if (!route_index.route->scheduled) {
    for_each_committed(route_index, events,
                       [](RecordHistory& record, Instant time) { record.committed = time; });
    return;
  }
  const RecordsById by_id = records_by_id(route_index);
  for (const Released* release : events.all<Released>()) {
    const auto found = by_id.find(release->id);
    if (release->route == route_index.route->name && found != by_id.end())
      found->second->committed = std::min(found->second->committed, release->t);
  }
}

/// A deletion of the source takes with it the records and the cancels that the route had not dealt with.
void add_source_deletions(HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  for (RecordHistory& record : route_index.records) {
    record.is_owed = record.finished() <= record.source_deleted;
    if (record.cancelled <= record.source_deleted && record.committed > record.source_deleted)
      record.cancel_deadline = Instant::min();
  }
  if (route_index.route->scheduled)
    for_each_committed(route_index, events, [](RecordHistory& record, Instant) { record.is_owed = true; });
}

void add_ready_times(HistoryIndex::RouteIndex& route_index) {
  std::vector<std::int64_t> own_ready;  // Each record's ready time if no record had to precede it.
  own_ready.reserve(route_index.records.size());
  for (const RecordHistory& record : route_index.records) {
    own_ready.push_back(std::max(record.due, record.produced->t).count());
  }
  const HappensBefore order{route_index.records, route_index.route->ordering,
                            HappensBefore::Scope::source_partition};
  const std::vector<std::size_t> latest = order.heaviest_ancestors(own_ready);
  for (std::size_t i = 0; i < own_ready.size(); ++i)
    route_index.records[i].ready = Instant{own_ready[latest[i]]};
}

}  // namespace

HistoryIndex::HistoryIndex(const History& run_history, const Spec& run_spec)
    : history{&run_history}, spec{&run_spec}, events{run_history} {
  if (!run_history.empty()) end = time_of(run_history.back());
  for (const Route& route : run_spec.routes) {
    RouteIndex& route_index = routes.emplace_back(RouteIndex{&route, records_of_source(route, events)});
    add_deliveries_and_drops(route_index, events.all<Delivered>(), events.all<Dropped>(),
                             unexpected_deliveries);
    forget_unreadable_copies(route_index, events);
    add_commit_times(route_index, events);
    route_index.obstacles =
        std::make_unique<RouteObstacles>(run_history, events, run_spec, route, route_index.records);
    add_fetches(route_index, events);
    add_deletions(route_index, events);
    add_commands(route_index, events);
    if (route.scheduled) add_cancels(route_index, events, run_spec);
    add_source_deletions(route_index, events);
    add_ready_times(route_index);
    add_pauses(route_index);
    route_index.doubts = explain_repeats(route_index.records, events, *route_index.obstacles, run_spec);
    excuse_records(route_index.records, *route_index.obstacles, run_spec);
  }
}

}  // namespace tarry::props
