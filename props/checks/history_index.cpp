#include "props/checks/history_index.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "props/checks/happens_before.hpp"

namespace tarry::props {
namespace {

template <typename T>
std::vector<const T*> all_of_type(const History& history) {
  std::vector<const T*> found;
  for (const Event& event : history) {
    if (const T* typed = std::get_if<T>(&event)) found.push_back(typed);
  }
  return found;
}

std::pair<std::int32_t, std::int64_t> position(const RecordHistory& journey) {
  return {journey.produced->partition, journey.produced->offset};
}

std::vector<RecordHistory> begin_journeys(const Route& route, std::span<const Produced* const> records) {
  std::vector<RecordHistory> journeys;
  for (const Produced* record : records) {
    if (record->topic != route.from) continue;
    const Instant from = delay_start(record->timestamp, record->sent);
    const Instant due = route.scheduled ? record->due.value_or(record->sent) : from + route.delay;
    journeys.push_back({.route = &route, .produced = record, .due = due});
  }
  std::ranges::stable_sort(journeys, {}, position);
  return journeys;
}

void add_deliveries(HistoryIndex::RouteIndex& of, std::span<const Delivered* const> deliveries,
                    std::span<const Dropped* const> drops, std::vector<const Delivered*>& unexpected) {
  std::unordered_map<RecordId, RecordHistory*> by_id{of.records.size()};
  for (RecordHistory& journey : of.records) by_id.emplace(journey.produced->id, &journey);
  for (const Delivered* delivery : deliveries) {
    if (delivery->route != of.route->name) continue;
    const auto found = delivery->id ? by_id.find(*delivery->id) : by_id.end();
    (found == by_id.end() ? unexpected : found->second->deliveries).push_back(delivery);
  }
  for (const Dropped* drop : drops) {
    const auto found = by_id.find(drop->id);
    if (drop->route == of.route->name && found != by_id.end()) found->second->dropped = drop->t;
  }
}

void add_commits(HistoryIndex::RouteIndex& of, std::span<const Committed* const> commits) {
  std::map<std::int32_t, std::int64_t> passed;
  for (const Committed* commit : commits) {
    if (commit->route != of.route->name) continue;
    std::int64_t& from = passed[commit->partition];
    auto journey = std::ranges::lower_bound(of.records, std::pair{commit->partition, from}, {}, position);
    for (; journey != of.records.end() && position(*journey) < std::pair{commit->partition, commit->offset};
         ++journey) {
      journey->committed = commit->t;
    }
    from = std::max(from, commit->offset);
  }
}

/// A clock that is ahead makes a record fall due sooner, by exactly that much.
Instant earliest_belief(Instant due, std::span<const Fault* const> faults) {
  Duration most{};
  for (const Fault* fault : faults) most += std::max(fault->effects.clock_step, Duration::zero());
  Instant earliest = due;
  for (const Fault* fault : faults) {
    if (fault->t <= due && fault->until >= due - most)
      earliest -= std::max(fault->effects.clock_step, Duration::zero());
  }
  return earliest;
}

/// A route with a longer grace than `late` may use it while a fault hides the source.
Duration notice_needed(const RecordHistory& journey, std::span<const Fault* const> faults, const Spec& spec) {
  const Duration grace = journey.route->grace.value_or(spec.late);
  const auto hides = [&](const Fault* fault) {
    return fault->effects.cuts_off_kafka && fault->t <= journey.due &&
           journey.due - grace <= window_end(*fault, spec);
  };
  return grace <= spec.late || std::ranges::any_of(faults, hides) ? grace : spec.late;
}

void add_schedules(HistoryIndex::RouteIndex& of, const History& history, std::span<const Fault* const> faults,
                   const Spec& spec) {
  std::unordered_map<RecordId, RecordHistory*> by_id{of.records.size()};
  for (RecordHistory& journey : of.records) {
    by_id.emplace(journey.produced->id, &journey);
    journey.cancel_deadline = earliest_belief(journey.due, faults) - notice_needed(journey, faults, spec);
  }
  for (const Cancelled* cancel : all_of_type<Cancelled>(history)) {
    if (const auto found = by_id.find(cancel->id); found != by_id.end())
      found->second->cancelled = std::min(found->second->cancelled, cancel->t);
  }
  for (const Released* release : all_of_type<Released>(history)) {
    const auto found = by_id.find(release->id);
    if (release->route == of.route->name && found != by_id.end())
      found->second->committed = std::min(found->second->committed, release->t);
  }
}

void add_ready_times(HistoryIndex::RouteIndex& of) {
  std::vector<std::int64_t> own;
  own.reserve(of.records.size());
  for (const RecordHistory& journey : of.records) {
    own.push_back(std::max(journey.due, journey.produced->t).count());
  }
  const HappensBefore order{of.records, of.route->ordering, HappensBefore::Scope::source_partition};
  const std::vector<std::size_t> latest = order.heaviest_ancestors(own);
  for (std::size_t i = 0; i < own.size(); ++i) of.records[i].ready = Instant{own[latest[i]]};
}

void add_windows(HistoryIndex::RouteIndex& of, std::span<const Fault* const> faults, const Spec& spec) {
  std::vector<bool> opening(faults.size());
  for (RecordHistory& journey : of.records) {
    for (std::size_t i = 0; i < faults.size(); ++i) opening[i] = can_delay(*faults[i], journey);
    auto found = of.windows.find(opening);
    if (found == of.windows.end()) {
      std::vector<const Fault*> own;
      std::ranges::copy_if(faults, std::back_inserter(own),
                           [&](const Fault* fault) { return can_delay(*fault, journey); });
      found = of.windows.try_emplace(opening, own, *of.route, spec).first;
    }
    journey.windows = &found->second;
  }
}

}  // namespace

HistoryIndex::HistoryIndex(const History& events, const Spec& held_to)
    : history{&events},
      spec{&held_to},
      faults{all_of_type<Fault>(events)},
      instance_changes{all_of_type<InstanceChanged>(events)},
      buffer_peaks{all_of_type<BufferPeak>(events)} {
  const auto records = all_of_type<Produced>(events);
  const auto deliveries = all_of_type<Delivered>(events);
  const auto commits = all_of_type<Committed>(events);
  const auto drops = all_of_type<Dropped>(events);
  produced_count = records.size();
  routes.reserve(held_to.routes.size());
  for (const Route& route : held_to.routes) {
    RouteIndex& of = routes.emplace_back(RouteIndex{&route, begin_journeys(route, records)});
    add_deliveries(of, deliveries, drops, unexpected_deliveries);
    add_windows(of, faults, held_to);
    if (route.scheduled) {
      add_schedules(of, events, faults, held_to);
    } else {
      add_commits(of, commits);
    }
    add_ready_times(of);
  }
}

}  // namespace tarry::props
