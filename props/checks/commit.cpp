// The `commit` check: a finished record is committed within `Spec::commit_lag`.
//
// An offset cannot pass an unfinished record. So on a fixed-delay route, the time counts from the moment at
// which the record and all those before it in its partition are finished. On a schedule route it counts from
// the record's own end, and the record must have left the store too. After an obstacle, the time counts
// anew. So it does from a repeat and from a failed attempt at one, if the earlier delivery fell into doubt
// before its commit was overdue. A skipped record in doubt is not repeated, but must wait for its turn too.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// A subject that uses the wrong `group.id` seems never to commit, so the example points that out.
std::string other_group_hint(const Route& route, const EventsByType& events) {
  for (const CommittedInOtherGroup* commit : events.all<CommittedInOtherGroup>()) {
    if (commit->route != route.name) continue;
    return fmt::format("; instance {} commits in the group {:?}, but the route's `group` is {:?}",
                       commit->instance, commit->group, route.group);
  }
  return "";
}

Instant commit_deadline(const RecordHistory& record, Instant committable, const RouteObstacles& obstacles,
                        const Spec& spec) {
  return saturating_add(obstacles.extend_for_commit(record, committable, spec.commit_lag), spec.commit_lag);
}

/// A new owner cannot commit a record in doubt before it has worked its way there and repeated it.
Instant after_repeats(const RecordHistory& record, Instant committable, const RouteObstacles& obstacles,
                      const Spec& spec) {
  for (std::size_t i = 0; i < record.doubts.size(); ++i) {
    if (record.doubts[i]->t > commit_deadline(record, committable, obstacles, spec)) break;
    committable = std::max(committable, record.repeats()[i]->t);
  }
  return committable;
}

bool fell_into_doubt_in_time(const RecordHistory& record, Instant committable,
                             const RouteObstacles& obstacles, const Spec& spec) {
  return record.in_doubt_since != never &&
         record.in_doubt_since <= commit_deadline(record, committable, obstacles, spec);
}

/// A route that never learned of a delivery sends the record again, and cannot commit it while that fails.
Instant after_failed_repeats(const RecordHistory& record, Instant committable,
                             const RouteObstacles& obstacles, const Spec& spec) {
  if (!fell_into_doubt_in_time(record, committable, obstacles, spec)) return committable;
  for (const Window& attempt : obstacles.failed_repeats(record)) {
    if (attempt.begin > committable && attempt.begin > commit_deadline(record, committable, obstacles, spec))
      break;
    committable = std::max(committable, attempt.excuses_until);
  }
  return committable;
}

/// A new owner drops a skipped record when it would have repeated it. Nobody sees that, but it follows that
/// owner's deliveries of the records that were due no later.
Instant after_turn_to_be_dropped(const RecordHistory& record, Instant committable,
                                 const HistoryIndex::RouteIndex& route, const Spec& spec) {
  if (record.skip == nullptr || record.skip->t > record.committed ||
      record.committed <= saturating_add(committable, spec.commit_lag) ||
      !fell_into_doubt_in_time(record, committable, *route.obstacles, spec))
    return committable;
  std::vector<Instant> deliveries;
  for (const RecordHistory& other : route.records) {
    if (other.due > record.due) continue;
    for (const Delivered* delivery : other.deliveries) {
      const Ownership::Period* owner =
          route.obstacles->ownership().period_at(record.produced->partition, delivery->t);
      if (owner != nullptr && (delivery->instance == 0 || delivery->instance == owner->instance))
        deliveries.push_back(delivery->t);
    }
  }
  std::ranges::sort(deliveries);
  for (const Instant time : deliveries) {
    if (time > std::min(record.committed, commit_deadline(record, committable, *route.obstacles, spec)))
      break;
    committable = std::max(committable, time);
  }
  return committable;
}

}  // namespace

CheckResult check_commit(const HistoryIndex& index) {
  CheckResult result;
  const Spec& spec = *index.spec;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    const Route* route = route_index.route;
    if (route->scheduled && !spec.observes_stores) continue;
    const RecordHistory* previous = nullptr;
    Instant committable{};
    for (const RecordHistory& record : route_index.records) {
      const bool waits_for_previous =
          !route->scheduled && previous != nullptr && log_of(*previous) == log_of(record);
      committable = std::max(record.finished(), waits_for_previous ? committable : Instant::min());
      previous = &record;
      if (committable == never) continue;
      committable = after_repeats(record, committable, *route_index.obstacles, spec);
      committable = after_failed_repeats(record, committable, *route_index.obstacles, spec);
      committable = after_turn_to_be_dropped(record, committable, route_index, spec);
      const Instant uncommitted_until = std::min(
          {record.committed, index.end, route->scheduled && record.is_owed ? never : record.source_deleted});
      if (uncommitted_until - committable <= spec.commit_lag) continue;
      const Instant deadline = commit_deadline(record, committable, *route_index.obstacles, spec);
      if (uncommitted_until <= deadline) continue;
      result.add(committable, &record, [&] {
        return fmt::format("not committed by {}: {}{}", format_instant(deadline), format_timeline(record),
                           other_group_hint(*route, index.events));
      });
    }
  }
  return result;
}

}  // namespace tarry::props
