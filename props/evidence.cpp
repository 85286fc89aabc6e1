#include "props/evidence.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "props/happens_before.hpp"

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

std::pair<std::int32_t, std::int64_t> position(const Journey& journey) {
  return {journey.produced->partition, journey.produced->offset};
}

std::vector<Journey> begin_journeys(const Route& route, std::span<const Produced* const> records) {
  std::vector<Journey> journeys;
  for (const Produced* record : records) {
    if (record->topic != route.from) continue;
    journeys.push_back({.route = &route, .produced = record, .due = record->timestamp + route.delay});
  }
  std::ranges::stable_sort(journeys, {}, position);
  return journeys;
}

void add_deliveries(Evidence::OfRoute& of, std::span<const Delivered* const> deliveries,
                    std::vector<const Delivered*>& strays) {
  std::unordered_map<RecordId, Journey*> by_id{of.journeys.size()};
  for (Journey& journey : of.journeys) by_id.emplace(journey.produced->id, &journey);
  for (const Delivered* delivery : deliveries) {
    if (delivery->route != of.route->name) continue;
    const auto found = delivery->id ? by_id.find(*delivery->id) : by_id.end();
    (found == by_id.end() ? strays : found->second->deliveries).push_back(delivery);
  }
}

void add_commits(Evidence::OfRoute& of, std::span<const Committed* const> commits) {
  std::map<std::int32_t, std::int64_t> passed;
  for (const Committed* commit : commits) {
    if (commit->route != of.route->name) continue;
    std::int64_t& from = passed[commit->partition];
    auto journey = std::ranges::lower_bound(of.journeys, std::pair{commit->partition, from}, {}, position);
    for (; journey != of.journeys.end() && position(*journey) < std::pair{commit->partition, commit->offset};
         ++journey) {
      journey->committed = commit->t;
    }
    from = std::max(from, commit->offset);
  }
}

void add_ready_times(Evidence::OfRoute& of) {
  std::vector<std::int64_t> own;
  own.reserve(of.journeys.size());
  for (const Journey& journey : of.journeys) {
    own.push_back(std::max(journey.due, journey.produced->t).count());
  }
  const HappensBefore order{of.journeys, of.route->ordering, HappensBefore::Scope::source_partition};
  const std::vector<std::size_t> latest = order.heaviest_ancestors(own);
  for (std::size_t i = 0; i < own.size(); ++i) of.journeys[i].ready = Instant{own[latest[i]]};
}

}  // namespace

Evidence::Evidence(const History& history, const Contract& held_to)
    : contract{&held_to},
      faults{all_of_type<Fault>(history)},
      instance_changes{all_of_type<InstanceChanged>(history)},
      buffer_peaks{all_of_type<BufferPeak>(history)} {
  const auto records = all_of_type<Produced>(history);
  const auto deliveries = all_of_type<Delivered>(history);
  const auto commits = all_of_type<Committed>(history);
  produced = records.size();
  for (const Route& route : held_to.routes) {
    OfRoute& of =
        routes.emplace_back(OfRoute{&route, begin_journeys(route, records), {faults, route, held_to}});
    add_deliveries(of, deliveries, strays);
    add_commits(of, commits);
    add_ready_times(of);
  }
}

}  // namespace tarry::props
