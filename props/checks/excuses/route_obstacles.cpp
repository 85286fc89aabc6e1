#include "props/checks/excuses/route_obstacles.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/late_request.hpp"

namespace tarry::props {
namespace {

using Scope = Obstacle::Scope;

std::set<std::int32_t> partitions_of(std::span<const RecordHistory> records) {
  std::set<std::int32_t> partitions;
  for (const RecordHistory& record : records) partitions.insert(partitions.end(), record.produced->partition);
  return partitions;
}

/// An attempt's obstacle begins a round trip before the target has the attempt.
bool is_after_delivery(const Obstacle& attempt, const RecordHistory& record, const Spec& spec) {
  return record.arrived() && attempt.begin + spec.timing.round_trip > record.finished();
}

/// The other is the next owner, or a zombie.
bool is_finished_by_another(const RecordHistory& record, const Ownership::Period& owner) {
  const int deliverer = record.delivered() ? record.first_delivery().instance : 0;
  return owner.superseded <= record.finished() || (deliverer != 0 && deliverer != owner.instance);
}

/// No broker sees a batch that waits for its leader, so nothing shows when the route replaced its producer.
Windows times_of_new_producers(const std::deque<Obstacle>& obstacles, const Route& route) {
  const std::optional<Duration> replaced_after = producer_replaced_after(route);
  if (!replaced_after) return {};
  std::vector<Window> windows;
  for (const Obstacle& obstacle : obstacles) {
    const Instant first = obstacle.begin + *replaced_after;
    if (obstacle.kind == Obstacle::Kind::leader_away && obstacle.scope == Scope::target_partition &&
        first < obstacle.end)
      windows.push_back({first, obstacle.end, obstacle.end, &obstacle});
  }
  return {std::move(windows), {}};
}

Windows times_of_outages_for_producers(const std::deque<Obstacle>& obstacles) {
  using enum Obstacle::Kind;
  std::vector<Window> windows;
  for (const Obstacle& obstacle : obstacles) {
    const Instant end = obstacle.allowance_end();
    const bool may_be_of_source = obstacle.scope == Scope::source_partition || obstacle.scope == Scope::all;
    if ((obstacle.kind == leader_away && may_be_of_source) || obstacle.kind == coordinator_away ||
        obstacle.kind == slow_network)
      windows.push_back({obstacle.begin, end, end, &obstacle});
  }
  return {std::move(windows), {}};
}

template <typename Key>
std::map<Key, Windows> as_sets(std::map<Key, std::vector<Window>> lists, Duration max_gap) {
  std::map<Key, Windows> sets;
  for (auto& [key, windows] : lists) sets.try_emplace(key, std::move(windows), max_gap);
  return sets;
}

bool delays_answers(const Obstacle& obstacle) {
  using enum Obstacle::Kind;
  const Obstacle::Kind kind = obstacle.kind;
  return obstacle.scope == Scope::all &&
         (kind == frozen || kind == cut_off || kind == throttled || kind == slow_network);
}

/// Whether the record's instance was killed or expelled before its commit, and before that commit was
/// overdue.
bool lost_its_owner_before_commit(const RecordHistory& record, const EventsByType& events, const Spec& spec) {
  if (!record.delivered()) return false;
  const Instant until = std::min(record.committed, saturating_add(record.finished(), spec.commit_lag));
  return record.finished() < until &&
         std::ranges::any_of(
             events.between<InstanceChanged>(record.finished(), until),
             [&](const InstanceChanged* change) {
               using enum InstanceChanged::State;
               return change->instance == record.first_delivery().instance &&
                      (change->state == killed ||
                       (change->state == expelled && change->detail == record.route->name));
             });
}

std::vector<Obstacle> slow_clocks_in(const EventsByType& events) {
  std::vector<Obstacle> clocks;
  for (const ClockOff* clock : events.all<ClockOff>()) {
    if (clock->by >= Duration::zero()) continue;
    clocks.push_back({.kind = Obstacle::Kind::slow_clock,
                      .begin = clock->t,
                      .end = clock->until,
                      .allowance = -clock->by,
                      .instance = clock->instance});
  }
  return clocks;
}

/// Turns obstacles into windows.
///
/// `Spec::recovery` says for how long after a fault has ended the records that it touched may be late. It
/// takes the place of the allowance, whether it is longer or shorter.
class WindowMaker {
 public:
  WindowMaker(const EventsByType& events, const Spec& spec, Instant end_of_run)
      : recovery_{spec.recovery}, end_of_run_{end_of_run} {
    if (!recovery_) return;
    std::vector<Window> windows;
    for (const Fault* fault : events.all<Fault>()) {
      // An attempt begins a moment before it meets its fault.
      windows.push_back({fault->t - spec.timing.round_trip, saturating_add(fault->until, *recovery_)});
    }
    recovery_periods_ = Windows{std::move(windows), spec.late};
  }

  Window operator()(const Obstacle& obstacle) const {
    const Instant end = obstacle.allowance_end();
    if (obstacle.may_last_for_ever && end >= end_of_run_) return {obstacle.begin, never, never, &obstacle};
    const Instant limit = recovery_periods_.excuse_at(obstacle.begin, obstacle.begin).until;
    if (!recovery_ || limit == obstacle.begin || obstacle.scope == Scope::moved_keys ||
        is_requested(obstacle))
      return {obstacle.begin, end, end, &obstacle};
    const Instant recovered = std::min(limit, saturating_add(obstacle.end, *recovery_));
    return {obstacle.begin, std::min(end, recovered), recovered, &obstacle};
  }

 private:
  std::optional<Duration> recovery_;
  Instant end_of_run_;
  Windows recovery_periods_;
};

}  // namespace

RouteObstacles::RouteObstacles(const History& history, const EventsByType& events, const Spec& spec,
                               const Route& route, std::span<const RecordHistory> records)
    : spec_{&spec},
      ownership_{history, route, partitions_of(records)},
      allowances_{route, spec.timing},
      isolated_sends_{records, allowances_.start_producer} {
  ObstacleSearch search{events, spec, route, ownership_,
                        history.empty() ? Instant{} : time_of(history.back())};
  find_attempt_obstacles(search);
  find_outage_obstacles(search);
  find_transaction_obstacles(search);
  find_group_obstacles(search);
  find_growth_obstacles(search);
  find_command_obstacles(search);
  find_rate_obstacles(search, records);
  obstacles_.swap(search.found);
  commands_ = std::move(search.commands);

  const WindowMaker window_of{events, spec, search.end_of_run};
  std::map<Key, std::vector<Window>> by_scope;
  std::map<int, std::vector<Window>> delayed_answers;
  std::vector<Window> any;
  for (const Obstacle& obstacle : obstacles_) {
    const Window& window = any.emplace_back(window_of(obstacle));
    const bool has_partition =
        obstacle.scope == Scope::source_partition || obstacle.scope == Scope::target_partition;
    by_scope[{obstacle.scope, obstacle.instance, has_partition ? obstacle.partition : 0}].push_back(window);
    if (obstacle.scope == Scope::target_partition)
      by_scope[{Scope::undelivered, obstacle.instance, 0}].push_back(window);
    if (delays_answers(obstacle)) delayed_answers[obstacle.instance].push_back(window);
  }
  any_ = {std::move(any), spec.late};
  by_scope_ = as_sets(std::move(by_scope), spec.late);
  delayed_answers_ = as_sets(std::move(delayed_answers), spec.late);
  std::map<OrderedQueue, std::vector<Window>> by_queue;
  for (const RecordHistory& record : records) {
    const auto named = search.named.find(record.produced->id);
    if (named == search.named.end()) continue;
    std::vector<Window>& of_queue = by_queue[queue_of(record)];
    for (const Obstacle* attempt : named->second) {
      of_queue.push_back(window_of(*attempt));
      if (attempt->begin + spec.timing.round_trip < record.due) failed_early_.insert(record.produced->id);
      if (is_after_delivery(*attempt, record, spec))
        failed_repeats_[record.produced->id].push_back(of_queue.back());
    }
  }
  by_queue_ = as_sets(std::move(by_queue), spec.late);

  find_records_in_doubt(records, search);
  new_producers_ = times_of_new_producers(obstacles_, route);
  outages_for_producers_ = times_of_outages_for_producers(obstacles_);

  for (const TopicGrew* growth : events.all<TopicGrew>()) {
    if (growth->topic == route.from) first_source_growth_ = std::min(first_source_growth_, growth->t);
    if (std::ranges::count(route.target_topics, growth->topic) > 0)
      first_target_growth_ = std::min(first_target_growth_, growth->t);
  }
  slow_clocks_ = slow_clocks_in(events);
}

void RouteObstacles::find_records_in_doubt(std::span<const RecordHistory> records,
                                           const ObstacleSearch& search) {
  std::vector<Window> windows;
  for (const Obstacle& obstacle : obstacles_) {
    if (obstacle.fails_sends || obstacle.kind == Obstacle::Kind::leader_away)
      windows.push_back({obstacle.begin, obstacle.allowance_end()});
  }
  if (obstacles_.empty()) return;
  const Windows lost_answers{std::move(windows), {}};
  for (const RecordHistory& record : records) {
    const Instant finished = record.finished();
    if (!search.route.dead_letter.empty() && search.named.contains(record.produced->id))
      may_be_given_up_.insert(record.produced->id);
    const bool arrived_in_late_request =
        record.arrived() && has_late_request(search.events, record.first_delivery().instance, finished);
    if (search.named.contains(record.produced->id) || arrived_in_late_request ||
        lost_answers.overlap(finished, saturating_add(finished, spec_->timing.round_trip))) {
      add_in_doubt(record);
      if (record.delivered() && record.dead_letter() != nullptr)
        dead_lettered_in_doubt_.emplace(queue_of(record), &record);
    } else if (lost_its_owner_before_commit(record, search.events, *spec_)) {
      add_in_doubt(record);
    }
  }
}

void RouteObstacles::add_in_doubt(const RecordHistory& record) {
  std::map<std::int64_t, Instant>& of_log = in_doubt_[log_of(record)];
  const Instant earlier = of_log.empty() ? Instant::min() : of_log.rbegin()->second;
  of_log.try_emplace(record.produced->offset, std::max(earlier, record.committed));
}

bool RouteObstacles::waits_for_record_in_doubt(const RecordHistory& record, Instant time) const {
  const auto of_log = in_doubt_.find(log_of(record));
  if (of_log == in_doubt_.end()) return false;
  const auto later = of_log->second.upper_bound(record.produced->offset);
  return later != of_log->second.begin() && time < std::prev(later)->second;
}

Excuse RouteObstacles::extend(const RecordHistory& record, Excuse excuse) const {
  return extend({&record, /*is_commit=*/false, spec_->late, record.finished()}, excuse);
}

Instant RouteObstacles::extend_for_commit(const RecordHistory& record, Instant committable,
                                          Duration lag) const {
  return extend({&record, /*is_commit=*/true, lag, record.committed}, {committable}).until;
}

std::span<const Window> RouteObstacles::failed_repeats(const RecordHistory& record) const {
  const auto found = failed_repeats_.find(record.produced->id);
  return found == failed_repeats_.end() ? std::span<const Window>{} : found->second;
}

Excuse RouteObstacles::slow_clock_excuse(const RecordHistory& record) const {
  Excuse excuse{record.ready};
  for (const Obstacle& clock : slow_clocks_) {
    const Instant noticed = saturating_add(clock.end, allowances_.clock_step);
    if (clock.begin > record.finished() || noticed < record.ready) continue;
    const Ownership::Period* period =
        ownership_.last_period_of(clock.instance, record.produced->partition, record.finished());
    if (period == nullptr || period->superseded < record.ready) continue;
    const Duration lag =
        clock.end < record.ready ? std::min(clock.allowance, noticed - record.ready) : clock.allowance;
    excuse = {excuse.until + lag, &clock};
  }
  return excuse;
}

Excuse RouteObstacles::new_producer_excuse(const RecordHistory& record) const {
  const Obstacle* outage = new_producers_.excuse_at(record.ready, record.ready + spec_->late).obstacle;
  if (outage != nullptr) return {record.ready + allowances_.reconnect, outage};
  return isolated_sends_.excuse_for(record);
}

// A skipped record goes another way than its successor expects, and a fired one has yet to be loaded.
Excuse RouteObstacles::command_excuse(const RecordHistory& record) const {
  if (record.skip != nullptr && !record.delivered())
    return extend(record, {record.ready + allowances_.reconnect, commands_.at(record.skip)});
  if (record.fire != nullptr) return extend(record, {heeded_by(*record.fire), commands_.at(record.fire)});
  return {record.ready};
}

Excuse RouteObstacles::extend(const Waiter& waiter, Excuse excuse) const {
  while (excuse.until != never) {
    const Instant begun_by = std::min(excuse.until + waiter.patience, waiter.done_at);
    if (!any_.overlap(excuse.until, begun_by)) break;
    const Excuse next = next_excuse(waiter, excuse, begun_by);
    if (next.until <= excuse.until) break;
    excuse = {next.until, excuse.obstacle != nullptr ? excuse.obstacle : next.obstacle};
  }
  return excuse;
}

// A record whose answer was lost holds up its queue until its dead letter is written, although it has
// arrived.
bool RouteObstacles::is_behind_dead_letter(const RecordHistory& record, Instant time) const {
  if (dead_lettered_in_doubt_.empty()) return false;
  const auto [first, last] = dead_lettered_in_doubt_.equal_range(queue_of(record));
  return std::any_of(first, last, [&](const auto& entry) {
    return entry.second->finished() < record.finished() && time < entry.second->dead_letter()->t;
  });
}

Instant RouteObstacles::received_by(const RecordHistory& record) const {
  if (record.fetched == never) return never;
  const Instant usually = record.fetched + spec_->timing.round_trip;
  const Ownership::Period* owner = ownership_.period_at(record.produced->partition, record.fetched);
  Instant latest = usually;
  for (const int instance : {0, owner == nullptr ? 0 : owner->instance}) {
    if (const auto windows = delayed_answers_.find(instance); windows != delayed_answers_.end())
      latest = std::max(latest, windows->second.excuse_at(record.fetched, usually).until);
  }
  return latest;
}

Excuse RouteObstacles::next_excuse(const Waiter& waiter, const Excuse& excuse, Instant begun_by) const {
  const RecordHistory& record = *waiter.record;
  const Produced& produced = *record.produced;
  const Ownership::Period* owner = ownership_.period_at(produced.partition, excuse.until);
  Excuse longest{excuse.until};
  const auto consider = [&](const auto& sets, const auto& key, Instant limit) {
    const auto windows = sets.find(key);
    if (windows == sets.end()) return;
    const auto [until, obstacle] = windows->second.excuse_at(excuse.until, begun_by);
    if (std::min(until, limit) > longest.until) longest = {std::min(until, limit), obstacle};
  };
  const auto consider_scope = [&](Scope scope, std::int32_t partition = 0) {
    consider(by_scope_, Key{scope, 0, partition}, never);
    if (owner != nullptr) consider(by_scope_, Key{scope, owner->instance, partition}, owner->superseded);
  };

  const bool held_up = excuse.obstacle != nullptr;
  consider_scope(Scope::all);
  consider_scope(Scope::source_partition, produced.partition);
  if (held_up || waiter.is_commit || failed_early_.contains(produced.id)) consider_scope(Scope::held_up);
  if (waiter.is_commit) {
    // If its answer was lost, a delivered record is not finished for the route, and may become a dead letter.
    if (waits_for_record_in_doubt(record, excuse.until)) consider_scope(Scope::undelivered);
    return longest;
  }

  // The next owner does not send a record that has been cancelled, so only its former owner's attempt is
  // left.
  if (record.delivered() && record.cancelled < record.finished())
    consider(by_scope_, Key{Scope::all, record.first_delivery().instance, 0}, never);
  // A schedule route must also fetch the end of the partition, for cancels.
  if (record.route->scheduled || record.fetched > excuse.until - spec_->timing.round_trip)
    consider_scope(Scope::unfetched);
  consider(by_queue_, queue_of(record), never);
  // An owner may have been stuck with the dead letter of a record that another delivers.
  const bool may_await_dead_letter =
      owner != nullptr && is_finished_by_another(record, *owner) && may_be_given_up_.contains(produced.id);
  // After the target has grown, a record may end up in another partition than the one that it waited for.
  if (record.delivered() && record.finished() < first_target_growth_ && !may_await_dead_letter &&
      !is_behind_dead_letter(record, excuse.until)) {
    consider_scope(Scope::target_partition, record.first_delivery().partition.value_or(0));
  } else {
    consider_scope(Scope::undelivered);
  }
  if (produced.key && first_source_growth_ != never &&
      (held_up || received_by(record) >= first_source_growth_))
    consider_scope(Scope::moved_keys);
  return longest;
}

}  // namespace tarry::props
