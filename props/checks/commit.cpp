// The `commit` check: a finished record is committed within `Spec::commit_lag`.
//
// An offset cannot pass an unfinished record. So on a fixed-delay route, the time counts from the moment at
// which the record and all those before it in its partition are finished. On a schedule route it counts from
// the record's own end, and the record must have left the store too. After a fault window, the time counts
// anew.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

Instant finished_at(const RecordHistory& record) {
  return std::min(record.arrived() ? record.first_delivery().t : never, record.dropped);
}

Instant commit_deadline(Instant committable, const FaultWindows& windows, Duration lag) {
  Instant deadline = committable + lag;
  for (const FaultWindows::Window& window : windows.all()) {
    if (window.begin > deadline) break;
    if (window.end == never) return never;
    deadline = std::max(deadline, window.end + lag);
  }
  return deadline;
}

/// A subject that uses the wrong `group.id` seems never to commit, so the example points that out.
std::string other_group_hint(const Route& route, const History& history) {
  for (const Event& event : history) {
    const auto* commit = std::get_if<CommittedInOtherGroup>(&event);
    if (commit == nullptr || commit->route != route.name) continue;
    return fmt::format("; instance {} commits in the group {:?}, but the route's `group` is {:?}",
                       commit->instance, commit->group, route.group);
  }
  return "";
}

}  // namespace

CheckResult check_commit(const HistoryIndex& index) {
  CheckResult result;
  const Spec& spec = *index.spec;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    const Route* route = route_index.route;
    if (route->scheduled && !spec.observes_stores) continue;
    // Any fault counts, because one commit covers many keys and one transaction can hold up many routes.
    const FaultWindows windows{index.faults, *route, spec};
    const RecordHistory* previous = nullptr;
    Instant committable{};
    for (const RecordHistory& record : route_index.records) {
      const bool waits_for_previous = !route->scheduled && previous != nullptr &&
                                      previous->produced->partition == record.produced->partition;
      committable = std::max(finished_at(record), waits_for_previous ? committable : Instant::min());
      previous = &record;
      if (committable == never) continue;
      const Instant uncommitted_until = std::min(record.committed, index.end);
      if (uncommitted_until - committable <= spec.commit_lag) continue;
      const Instant deadline = commit_deadline(committable, windows, spec.commit_lag);
      if (uncommitted_until <= deadline) continue;
      result.add(committable, &record, [&] {
        return fmt::format("not committed by {}: {}{}", format_instant(deadline), format_timeline(record),
                           other_group_hint(*route, *index.history));
      });
    }
  }
  return result;
}

}  // namespace tarry::props
