// The `command` check: a route heeds an operator's commands.
//
// Once a command has had time to reach the instances, a paused route makes no attempt, and a record that is
// skipped or cancelled is not tried again. The `late` check holds a route to `resume` and `fire`.

#include <fmt/core.h>

#include <unordered_map>

#include "props/checks/checks.hpp"
#include "props/checks/late_request.hpp"

namespace tarry::props {
namespace {

/// One record of an attempt, accepted or not.
struct Attempt {
  Instant at;
  int instance;
  std::optional<RecordId> id;
  bool is_dead_letter;
};

std::vector<Attempt> attempts_of(const Route& route, const EventsByType& events) {
  std::vector<Attempt> attempts;
  for (const Delivered* each : events.all<Delivered>()) {
    if (each->route == route.name)
      attempts.push_back({reached_target_at(*each), each->instance, each->id, each->dead_letter});
  }
  for (const AttemptFailed* each : events.all<AttemptFailed>()) {
    if (each->route != route.name || each->destination == AttemptFailed::Destination::store) continue;
    for (const RecordId id : each->ids)
      attempts.push_back(
          {each->started, each->instance, id, each->destination == AttemptFailed::Destination::dead_letter});
  }
  // Such a request was sent long before it arrived.
  std::erase_if(attempts, [&](const Attempt& attempt) {
    return has_late_request(events, attempt.instance, attempt.at);
  });
  return attempts;
}

/// The periods in which the route must know that it is paused.
Windows known_pauses(const HistoryIndex::RouteIndex& route_index, const EventsByType& events) {
  std::vector<Window> pauses;
  for (const CommandRecorded* command : events.all<CommandRecorded>()) {
    if (command->route != route_index.route->name) continue;
    const bool is_paused = !pauses.empty() && pauses.back().end == never;
    if (command->kind == CommandRecorded::Kind::pause && !is_paused)
      pauses.push_back({route_index.obstacles->heeded_by(*command), never});
    if (command->kind == CommandRecorded::Kind::resume && is_paused)
      pauses.back() = {pauses.back().begin, command->t};
  }
  std::erase_if(pauses, [](const Window& pause) { return pause.begin >= pause.end; });
  return {std::move(pauses), {}};
}

/// A `skip` asks for a dead letter, even after a `skip --drop` that has yet to take effect.
bool was_asked_for(const Attempt& attempt, const Route& route, const EventsByType& events) {
  return attempt.is_dead_letter &&
         std::ranges::any_of(events.all<CommandRecorded>(), [&](const CommandRecorded* command) {
           return command->kind == CommandRecorded::Kind::skip && command->route == route.name &&
                  command->id == attempt.id && command->t <= attempt.at;
         });
}

void check_route(const HistoryIndex::RouteIndex& route_index, const HistoryIndex& index,
                 CheckResult& result) {
  const Windows pauses = known_pauses(route_index, index.events);
  std::unordered_map<RecordId, const RecordHistory*> records;
  for (const RecordHistory& record : route_index.records) records[record.produced->id] = &record;
  for (const Attempt& attempt : attempts_of(*route_index.route, index.events)) {
    const auto found = attempt.id ? records.find(*attempt.id) : records.end();
    if (found == records.end()) continue;
    const RecordHistory& record = *found->second;
    const auto ignores = [&](const CommandRecorded* command) {
      return command != nullptr && attempt.at > route_index.obstacles->heeded_by(*command);
    };
    const auto add = [&](std::string_view although) {
      result.add(attempt.at, &record, [&] {
        return fmt::format("instance {} sent it at {}, although {}: {}", attempt.instance,
                           format_instant(attempt.at), although, format_timeline(record));
      });
    };
    if (pauses.overlap(attempt.at, attempt.at)) {
      add("the route was paused");
    } else if (ignores(record.cancel)) {
      add("an operator had cancelled it");
    } else if (ignores(record.skip) && !was_asked_for(attempt, *route_index.route, index.events)) {
      add("an operator had skipped it");
    }
  }
}

}  // namespace

CheckResult check_command(const HistoryIndex& index) {
  CheckResult result;
  if (index.events.all<CommandRecorded>().empty()) return result;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) check_route(route_index, index, result);
  return result;
}

}  // namespace tarry::props
