#include "sim/run/run_activity.hpp"

#include <algorithm>
#include <variant>

#include "sim/workload/payload.hpp"

namespace tarry::sim {

void RunActivity::read_new_events(const props::History& history) {
  for (; events_read_ < history.size(); ++events_read_)
    std::visit([this](const auto& event) { add(event); }, history[events_read_]);
}

Instant RunActivity::last_failure_of(const Route& route) const {
  const auto found = last_failure_by_route_.find(route.name);
  return found == last_failure_by_route_.end() ? Instant{} : found->second;
}

void RunActivity::add(const props::Produced& record) {
  if (record.not_awaited) {
    not_awaited_.insert(record.id);
    return;
  }
  for (const Route& route : scenario_->config.routes) {
    if (record.topic == route.from)
      last_ = std::max({last_, record.t, props::delay_start(record.timestamp, record.t) + route.delay});
  }
  // A workload says beforehand when its last record falls due.
  if (record.due && workload_of(record.id, *scenario_) == nullptr) last_ = std::max(last_, *record.due);
}

void RunActivity::add(const props::CommandRecorded& command) {
  if (command.kind == props::CommandRecorded::Kind::pause) paused_routes_.insert(command.route);
  if (command.kind == props::CommandRecorded::Kind::resume) paused_routes_.erase(command.route);
  last_ = std::max(last_, command.t);
}

// A route that probes uses up its records' attempts one at a time, so it may be long before it gives up on
// any.
void RunActivity::add(const props::AttemptFailed& attempt) {
  using enum props::AttemptFailed::Destination;
  if (attempt.destination == store) return;
  last_failure_by_route_[attempt.route] = attempt.t;
  const Route& route = *std::ranges::find(scenario_->config.routes, attempt.route, &Route::name);
  const auto limit = route.retry.max_attempts;
  if (!limit || route.on_give_up == GiveUp::block || attempt.destination != target || attempt.says_not_now)
    return;
  for (const props::RecordId id : attempt.ids) {
    if (!not_awaited_.contains(id) && ++attempts_used_[{&route, id}] <= *limit)
      last_ = std::max(last_, attempt.t);
  }
}

}  // namespace tarry::sim
