#include "props/checks/first_format.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "props/checks/events_by_type.hpp"
#include "props/checks/verdict.hpp"

namespace tarry::props {
namespace {

/// A route's source is the topic of the records that it finished. If it finished none, the source is not
/// known, unless the route has its default name, which is that of the source.
std::vector<Route> find_routes(const EventsByType& events) {
  std::unordered_map<RecordId, const Produced*> produced;
  std::map<std::string, bool> has_due_times;  // By topic.
  for (const Produced* event : events.all<Produced>()) {
    produced.emplace(event->id, event);
    has_due_times[event->topic] |= event->due.has_value();
  }
  std::map<std::string, std::string> sources;  // By route.
  for (const Assigned* event : events.all<Assigned>()) sources.try_emplace(event->route, event->route);
  const auto note_source = [&](const std::string& route, std::optional<RecordId> id) {
    if (const auto found = id ? produced.find(*id) : produced.end(); found != produced.end())
      sources[route] = found->second->topic.str();
  };
  for (const Delivered* event : events.all<Delivered>()) note_source(event->route, event->id);
  for (const Dropped* event : events.all<Dropped>()) note_source(event->route, event->id);
  for (const Released* event : events.all<Released>()) note_source(event->route, event->id);

  std::vector<Route> routes;
  routes.reserve(sources.size());
  for (const auto& [name, source] : sources)
    routes.push_back(
        {.name = name, .from = source, .ordering = Ordering::none, .scheduled = has_due_times[source]});
  return routes;
}

}  // namespace

Spec spec_for_first_format(const History& history) {
  const EventsByType events{history};
  Spec spec{.routes = find_routes(events), .skipped_checks = check_names()};
  const bool knows_every_source = std::ranges::all_of(events.all<Produced>(), [&](const Produced* event) {
    return std::ranges::count(spec.routes, event->topic.str(), &Route::from) > 0;
  });
  const std::vector<const Fault*>& faults = events.all<Fault>();
  std::erase(spec.skipped_checks, "exit");
  if (faults.empty()) std::erase(spec.skipped_checks, "duplicate");
  if (knows_every_source && std::ranges::count(faults, never, &Fault::until) == 0)
    std::erase(spec.skipped_checks, "loss");
  return spec;
}

}  // namespace tarry::props
