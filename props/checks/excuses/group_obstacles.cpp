// A partition without an owner stands in front of its own records, and so does its takeover.
//
// The group's own timeouts limit that. A member that is slow to hand over or to join again is not excused.

#include <algorithm>
#include <map>
#include <utility>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/excuses/windows.hpp"

namespace tarry::props {
namespace {

using Kind = Obstacle::Kind;
using Scope = Obstacle::Scope;

/// The periods in which the group has a reason not to have settled: one round after each change, and after
/// each other obstacle, since that may have held a member up.
std::vector<Window> unsettled_periods(const ObstacleSearch& search) {
  std::vector<Window> periods;
  const auto add = [&](Instant begin, Instant end) {
    periods.push_back({begin, saturating_add(end, search.allowances.rebalance_round)});
  };
  for (const auto& [begin, end] : search.ownership.group_changes) add(begin, end);
  // Such a member is taken into the next generation, and its session begins only then.
  for (const Instant crash : search.ownership.crashes_while_joining)
    add(crash, crash + search.allowances.rebalance_round);
  // A commit counts as a heartbeat, so one that arrives late renews the session of a member that is dead.
  for (const Unreachable* request : search.events.all<Unreachable>()) {
    if (request->cause == Unreachable::Cause::late_request) add(request->t, request->t);
  }
  for (const Obstacle& obstacle : search.found)
    add(obstacle.begin, obstacle.end == never ? obstacle.begin : obstacle.allowance_end());
  for (const TopicGrew* growth : search.events.all<TopicGrew>()) {
    if (growth->topic == search.route.from) add(growth->t, growth->t + search.spec.timing.metadata_refresh);
  }
  return Windows{std::move(periods), {}}.merged();
}

/// Adds the parts of the obstacle that lie within the periods.
void add_within(ObstacleSearch& search, const Obstacle& obstacle, const std::vector<Window>& periods) {
  for (auto period = std::ranges::lower_bound(periods, obstacle.begin, {}, &Window::end);
       period != periods.end() && period->begin <= obstacle.end; ++period) {
    Obstacle& part = search.found.emplace_back(obstacle);
    part.begin = std::max(part.begin, period->begin);
    part.end = std::min(part.end, period->end);
  }
}

/// A schedule route keeps each new and each fired schedule in memory until it commits. When they fill its
/// buffer, it can read no more cancels, and so can fire nothing.
bool fills_store_buffer(const Ownership::Rebalance& rebalance, const ObstacleSearch& search) {
  const Instant since_commit = rebalance.begin - search.allowances.refill;
  std::size_t bytes = 0;
  for (const Produced* produced : search.events.between<Produced>(since_commit, rebalance.end)) {
    if (produced->topic == search.route.from) bytes += produced->bytes + record_overhead;
  }
  for (const Delivered* delivery : search.events.between<Delivered>(since_commit, rebalance.end)) {
    if (delivery->route == search.route.name) bytes += record_overhead;
  }
  return bytes >= search.route.partition_buffer;
}

/// Which of a member's records its rebalance stands in front of. The member cannot commit while it lasts.
std::vector<Scope> scopes_of(const Ownership::Rebalance& rebalance, const ObstacleSearch& search,
                             const Windows& assignment_changes) {
  const Route& route = search.route;
  if (route.exactly_once || (route.scheduled && fills_store_buffer(rebalance, search))) return {Scope::all};
  const bool interrupts_assignment = assignment_changes.overlap(rebalance.begin, rebalance.begin);
  // Under partition order, a new owner commits the target's partition count before it sends by that count.
  const bool commits_target_count = route.ordering == Ordering::partition && !route.target_topics.empty();
  if (commits_target_count &&
      (interrupts_assignment || has_grown(search, route.target_topics.front(), rebalance.end)))
    return {Scope::all};
  // When the source grows, librdkafka joins again even if the application is still acting on an assignment.
  // It then fetches nothing until the next one.
  if (interrupts_assignment && has_grown(search, route.from, rebalance.begin))
    return {Scope::held_up, Scope::unfetched};
  return {Scope::held_up};
}

void add_rebalances(ObstacleSearch& search, const std::vector<Window>& unsettled) {
  std::map<int, std::vector<Window>> changes;  // By instance.
  for (const Obstacle& obstacle : search.found) {
    if (obstacle.kind == Kind::new_assignment)
      changes[obstacle.instance].push_back({obstacle.begin, obstacle.allowance_end()});
  }
  for (const Ownership::Rebalance& rebalance : search.ownership.rebalances) {
    for (const Scope scope : scopes_of(rebalance, search, {changes[rebalance.instance], {}})) {
      add_within(search,
                 {Kind::rebalance, rebalance.begin, rebalance.end, search.allowances.reconnect, scope, 0,
                  rebalance.instance},
                 unsettled);
    }
  }
}

/// By instance, the periods in which it has attempts that it cannot call back.
std::map<int, Windows> find_hanging_attempts(const ObstacleSearch& search) {
  std::map<int, std::vector<Window>> periods;
  for (const Obstacle& obstacle : search.found) {
    if (obstacle.kind == Kind::broken_connection || obstacle.kind == Kind::occupied_slots ||
        obstacle.kind == Kind::throttled)
      periods[obstacle.instance].push_back({obstacle.begin, obstacle.end});
  }
  std::map<int, Windows> by_instance;
  for (auto& [instance, windows] : periods) by_instance.try_emplace(instance, std::move(windows), Duration{});
  return by_instance;
}

/// No broker sees the attempts of an instance that is cut off from it. While they hang, the partition's last
/// owner still commits, which tells the next one to wait. Returns the time of the last such commit.
Instant last_commit_while_cut_off(const ObstacleSearch& search, int last_owner, std::int32_t partition,
                                  const Ownership::Period& next) {
  const Route& route = search.route;
  Instant last = next.begin;
  if (route.target != Target::kafka && route.dead_letter.empty() && !route.scheduled) return last;
  for (const Unreachable* outage : search.events.all<Unreachable>()) {
    const Instant end = std::min(outage->until, next.superseded);
    if (outage->cause != Unreachable::Cause::cut_off || outage->instance != last_owner ||
        outage->t > next.begin || end < next.begin)
      continue;
    for (const Committed* commit : search.events.between<Committed>(next.begin, end)) {
      if (commit->instance == last_owner && commit->route == route.name && commit->partition == partition)
        last = std::max(last, commit->t);
    }
  }
  return last;
}

/// A takeover needs brokers and stable offsets, and the last owner's attempts must be over. Its allowance
/// begins only then.
void add_takeovers(ObstacleSearch& search) {
  std::map<int, std::vector<Window>> delays;  // By instance, with 0 for all.
  for (const Obstacle& obstacle : search.found) {
    const bool delays_takeover = obstacle.kind == Kind::open_transaction ||
                                 obstacle.kind == Kind::leader_away ||
                                 (obstacle.blocks_commits && obstacle.kind != Kind::failed_transaction);
    if (delays_takeover) delays[obstacle.instance].push_back({obstacle.begin, obstacle.allowance_end()});
  }
  const Duration allowance = search.allowances.takeover;
  std::map<int, Windows> by_instance;
  std::map<int, Windows> hanging = find_hanging_attempts(search);
  for (const auto& [partition, periods] : search.ownership.periods) {
    for (int last_owner = 0; const Ownership::Period& period : periods) {
      Instant free = hanging[last_owner].excuse_at(period.begin, period.begin).until;
      if (last_owner != period.instance)
        free = std::max(free, last_commit_while_cut_off(search, last_owner, partition, period));
      last_owner = period.instance;
      if (!by_instance.contains(period.instance)) {
        std::vector<Window> windows = delays[0];
        std::ranges::copy(delays[period.instance], std::back_inserter(windows));
        by_instance.try_emplace(period.instance, std::move(windows), allowance);
      }
      const Instant end = by_instance[period.instance].excuse_at(free, saturating_add(free, allowance)).until;
      search.found.push_back({Kind::takeover, period.begin, std::min(end, period.superseded), allowance,
                              Scope::source_partition, partition});
      search.found.push_back({Kind::new_assignment, period.begin, std::min(end, period.superseded), allowance,
                              Scope::unfetched, 0, period.instance});
    }
  }
}

/// An instance gives up its partitions when it has not reached its coordinator for a session. The group sees
/// that only when the instance next gets through, which may be a rebalance round after the outage.
void add_lost_sessions(ObstacleSearch& search) {
  const Timing& timing = search.spec.timing;
  std::vector<Obstacle> lost;
  for (const InstanceChanged* change : search.events.all<InstanceChanged>()) {
    if (change->state != InstanceChanged::State::expelled || change->detail != search.route.name) continue;
    for (const Obstacle& outage : search.found) {
      const bool cuts_off_coordinator = outage.kind == Kind::coordinator_away ||
                                        (outage.kind == Kind::cut_off && outage.instance == change->instance);
      if (cuts_off_coordinator && outage.end <= change->t &&
          outage.allowance_end() - outage.begin >= timing.session - timing.heartbeat &&
          change->t <= outage.end + search.allowances.rebalance_round)
        lost.push_back({.kind = Kind::session_lost,
                        .begin = outage.end,
                        .end = change->t,
                        .allowance = {},
                        .instance = change->instance});
    }
  }
  std::ranges::copy(lost, std::back_inserter(search.found));
}

}  // namespace

void find_group_obstacles(ObstacleSearch& search) {
  const std::vector<Window> unsettled = unsettled_periods(search);
  add_takeovers(search);
  add_lost_sessions(search);
  for (const auto& [partition, begin, end] : search.ownership.vacancies)
    add_within(search, {Kind::no_owner, begin, end, {}, Scope::source_partition, partition}, unsettled);

  // librdkafka fetches no partition while the application acts on an assignment, and then needs up to a
  // second.
  for (const auto& [instance, begin, end] : search.ownership.reassignments)
    add_within(search,
               {Kind::new_assignment, begin, end, search.allowances.reconnect, Scope::unfetched, 0, instance},
               unsettled);

  add_rebalances(search, unsettled);
}

}  // namespace tarry::props
