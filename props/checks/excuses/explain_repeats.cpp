// A delivery is in doubt if its answer was lost, or if its instance lost the chance to commit it. Each such
// event explains one repeat of a record, and so does each such delivery.

#include "props/checks/excuses/explain_repeats.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "props/checks/excuses/unrecorded_expulsions.hpp"
#include "props/checks/late_request.hpp"

namespace tarry::props {
namespace {

using Cause = Doubt::Cause;

/// A record that is read again repeats each of its outputs.
bool is_used_up(const Doubt& doubt, const RecordHistory& record) {
  return std::cmp_greater_equal(std::ranges::count(record.doubts, &doubt), record.outputs());
}

bool may_lose_a_commit(const Obstacle& obstacle) {
  return obstacle.blocks_commits && obstacle.scope != Obstacle::Scope::moved_keys;
}

/// How a delivery stands to the repeat that it may explain.
enum class Role : std::uint8_t {
  the_repeat,
  earlier,
  earlier_by_zombie,  ///< Its lost commit has explained the delivery itself. A lost answer still explains a
                      ///< retry.
  used,
};

bool may_explain_repeat(const Doubt& doubt, Role role, const RecordHistory& record) {
  // A connection can lose the answers to several deliveries of one record, but a commit is lost only once.
  if (doubt.is_lost_answer()) return role != Role::the_repeat || doubt.cause == Cause::late_request;
  return role != Role::earlier_by_zombie && !is_used_up(doubt, record);
}

/// The doubts of one route, arranged by what they apply to.
class Doubts {
 public:
  Doubts(const Route& route, const EventsByType& events, const RouteObstacles& obstacles, const Spec& spec)
      : route_{&route}, events_{&events}, obstacles_{&obstacles}, timing_{&spec.timing} {
    add_lost_answers();
    add_lost_commits();
    add_unrecorded_expulsions();
  }

  /// Explains the record's repeats in order, until it comes to one that it cannot.
  void explain(RecordHistory& record) const {
    if (record.outputs() == 0) return;
    std::vector roles(record.deliveries.size(), Role::earlier);
    std::size_t first_unused = 0;
    for (std::size_t repeat = record.outputs(); repeat < record.deliveries.size(); ++repeat) {
      const Instant repeated = record.deliveries[repeat]->t;
      const Doubt* doubt = nullptr;
      for (std::size_t i = first_unused; i < repeat && doubt == nullptr; ++i) {
        if (roles[i] == Role::used) continue;
        doubt = find_unused(record, *record.deliveries[i], repeated, roles[i]);
        if (doubt != nullptr) roles[i] = Role::used;
      }
      // The repeat itself may be the delivery in doubt, because a zombie can deliver after the next owner.
      if (doubt == nullptr) {
        doubt = find_unused(record, *record.deliveries[repeat], repeated, Role::the_repeat);
        if (doubt == nullptr) break;
        roles[repeat] = doubt->is_lost_answer() ? Role::used : Role::earlier_by_zombie;
      }
      record.doubts.push_back(doubt);
      while (first_unused < repeat && roles[first_unused] == Role::used) ++first_unused;
    }
  }

  /// A repeat that fails, or that an operator skips, needs a doubt too, but does not use it up. So call this
  /// before `explain`.
  void explain_prevented_repeats(RecordHistory& record) const {
    const std::span<const Window> attempts = obstacles_->failed_repeats(record);
    if (attempts.empty() && record.skip == nullptr) return;
    const Instant prevented = attempts.empty() ? record.committed : attempts.back().end;
    for (const Delivered* delivery : record.deliveries) {
      if (const Doubt* doubt = find_unused(record, *delivery, prevented, Role::earlier))
        record.in_doubt_since = std::min(record.in_doubt_since, doubt->t);
    }
  }

  std::deque<Doubt> all;

 private:
  /// The longest that a request and its answer could take at that time.
  [[nodiscard]] Duration round_trip_at(Instant time) const {
    Duration longest = timing_->round_trip;
    for (const NetworkSlow* slow : events_->all<NetworkSlow>()) {
      if (slow->t <= time && time <= saturating_add(slow->until, 4 * slow->latency))
        longest = std::max(longest, 2 * slow->latency);
    }
    // RabbitMQ and a busy client take a moment of their own.
    return longest + std::chrono::milliseconds{1};
  }

  void add(const Doubt& doubt) {
    by_last_delivery_.emplace(doubt.deliveries_until, &all.emplace_back(doubt));
  }

  /// The answers that were on their way at `from` are lost, and so are those up to `until`.
  void add_lost_connection(Cause cause, int instance, Instant from, Instant until) {
    add({cause, from, instance, from - round_trip_at(from), saturating_add(until, round_trip_at(until))});
  }

  /// A throttle loses no answer, unless it goes on until the requests that wait for it run out of time.
  void add_long_throttles() {
    std::map<int, std::vector<Window>> by_instance;
    for (const Unreachable* outage : events_->all<Unreachable>()) {
      if (outage->cause == Unreachable::Cause::throttled)
        by_instance[outage->instance].push_back({outage->t, outage->until});
    }
    for (auto& [instance, throttles] : by_instance) {
      for (const Window& period : Windows{std::move(throttles), {}}.merged()) {
        if (period.end - period.begin >= timing_->request)
          add_lost_connection(Cause::answer_too_slow, instance, period.begin, period.end);
        add_sends_called_back(instance, period);
      }
    }
  }

  /// A command that stops attempts cannot wait for a throttled request, which the broker still carries out.
  void add_sends_called_back(int instance, const Window& throttle) {
    using enum CommandRecorded::Kind;
    for (const CommandRecorded* command :
         events_->between<CommandRecorded>(throttle.begin - timing_->session, throttle.end)) {
      if (command->route == route_->name && command->kind != resume && command->kind != fire)
        add_lost_connection(Cause::answer_too_slow, instance, std::max(command->t, throttle.begin),
                            throttle.end);
    }
  }

  void add_failed_attempts() {
    for (const AttemptFailed* attempt : events_->all<AttemptFailed>()) {
      if (attempt->route != route_->name) continue;
      if (attempt->breaks_connection) {
        add_lost_connection(Cause::connection_broke, attempt->instance, attempt->t,
                            route_->target == Target::amqp ? attempt->until : attempt->t);
        // A blocked RabbitMQ reads what was written when the block ends, however long ago that timed out.
        if (route_->target == Target::amqp && attempt->says_not_now &&
            attempt->until - attempt->t >= route_->longest_call)
          add({Cause::late_request, attempt->until, attempt->instance, attempt->until, attempt->until});
      } else if (attempt->outcome == AttemptFailed::Outcome::answer_lost) {
        const Doubt& doubt = all.emplace_back(
            Doubt{Cause::answer_lost, attempt->t, attempt->instance, attempt->t, attempt->t});
        for (const RecordId id : attempt->ids) by_delivery_.emplace(std::pair{id, attempt->t}, &doubt);
      }
    }
  }

  void add_lost_answers() {
    add_failed_attempts();
    add_long_throttles();
    for (const Unreachable* outage : events_->all<Unreachable>()) {
      if (outage->cause == Unreachable::Cause::throttled) continue;
      if (outage->cause == Unreachable::Cause::late_request) {
        add({Cause::late_request, outage->t, outage->instance, outage->t, outage->t});
        continue;
      }
      // A request that began in the outage has yet to connect when it ends, and may then run out of time.
      const Instant connected = saturating_add(outage->until, 3 * round_trip_at(outage->until));
      add_lost_connection(Cause::connection_broke, outage->instance, outage->t, connected);
    }
    for (const LeaderAway* away : events_->all<LeaderAway>()) {
      if (away->topic == route_->dead_letter || std::ranges::count(route_->target_topics, away->topic) > 0)
        add_lost_connection(Cause::connection_broke, 0, away->t, away->t);
    }
    const bool targets_url = route_->target == Target::amqp || route_->target == Target::http;
    const Duration timeout =
        targets_url ? std::min(route_->longest_call, timing_->request) : timing_->request;
    for (const NetworkSlow* slow : events_->all<NetworkSlow>()) {
      // A new client connects, agrees on versions and asks for metadata, and then does the same to send.
      constexpr int round_trips = 6;
      if (2 * round_trips * slow->latency >= timeout)
        add_lost_connection(Cause::answer_too_slow, 0, slow->t, slow->until);
    }
  }

  /// A member that is stopping need not wait for its commit if its rebalance, or an outage, lasts a session.
  void add_abandoned_commits(const InstanceChanged& stop) {
    Instant asked = never;
    for (const StopRequested* request : events_->between<StopRequested>(Instant::min(), stop.t)) {
      if (request->instance == stop.instance) asked = request->t;
    }
    for (const Ownership::Rebalance& rebalance : obstacles_->ownership().rebalances) {
      if (rebalance.instance == stop.instance && rebalance.end == stop.t &&
          stop.t - std::max(rebalance.begin, asked) >= timing_->session)
        add({Cause::commit_blocked, rebalance.begin, stop.instance, Instant::min(), stop.t});
    }
    for (const Obstacle& outage : obstacles_->all()) {
      if (!may_lose_a_commit(outage) || (outage.instance != 0 && outage.instance != stop.instance)) continue;
      // The client counts its session from its last heartbeat. It never joins again, so the group sees no
      // loss.
      const Instant back = std::min(saturating_add(outage.end, obstacles_->allowances().reconnect), stop.t);
      if (asked <= back && back - outage.begin + timing_->heartbeat >= timing_->session)
        add({Cause::commit_blocked, outage.begin, stop.instance, Instant::min(), stop.t});
    }
  }

  void add_lost_commits() {
    const auto add_lost_commit = [&](Cause cause, int instance, Instant time, Instant until) {
      add({cause, time, instance, Instant::min(), saturating_add(until, round_trip_at(until))});
    };
    for (const InstanceChanged* change : events_->all<InstanceChanged>()) {
      using State = InstanceChanged::State;
      const bool was_ended_by_signal = change->state == State::stopped && !change->detail.empty();
      if (change->state == State::killed || change->state == State::failed || was_ended_by_signal) {
        // A busy broker may take its time over the last requests. `lost_its_commit` checks whose they were.
        add_lost_commit(Cause::killed, change->instance, change->t, change->t + timing_->request);
      } else if (change->state == State::expelled && change->detail == route_->name) {
        // Its sends in flight may arrive at any later time.
        add_lost_commit(Cause::expelled, change->instance, change->t, never);
      } else if (change->state == State::stopped) {
        add_abandoned_commits(*change);
      }
    }
    for (const Unreachable* request : events_->all<Unreachable>()) {
      if (request->cause != Unreachable::Cause::late_request) continue;
      for (const Committed* commit : events_->between<Committed>(request->t, request->t)) {
        if (commit->route == route_->name && commit->instance == request->instance)
          late_commits_.emplace_back(
              commit, &all.emplace_back(Doubt{Cause::commit_undone, commit->t, commit->instance,
                                              Instant::min(), commit->t}));
      }
    }
    for (const CommitRefused* refusal : events_->all<CommitRefused>()) {
      if (refusal->route == route_->name)
        add_lost_commit(Cause::commit_refused, refusal->instance, refusal->t, refusal->t);
    }
    for (const Obstacle& obstacle : obstacles_->all()) {
      if (!may_lose_a_commit(obstacle)) continue;
      add_lost_commit(Cause::commit_blocked, obstacle.instance, obstacle.begin, obstacle.allowance_end());
    }
  }

  void add_unrecorded_expulsions() {
    for (const auto* period : find_unrecorded_expulsions(*route_, obstacles_->ownership(), *events_)) {
      by_period_[period] = &all.emplace_back(
          Doubt{Cause::expelled, period->superseded, period->instance, period->begin, never});
    }
  }

  [[nodiscard]] const Doubt* find_unused(const RecordHistory& record, const Delivered& delivery,
                                         Instant repeated, Role role) const {
    const auto explains = [&](const Doubt& doubt) {
      if (!may_explain_repeat(doubt, role, record)) return false;
      const bool same_instance =
          doubt.instance == 0 || delivery.instance == 0 || doubt.instance == delivery.instance;
      if (!same_instance || delivery.t < doubt.deliveries_from || delivery.t > doubt.deliveries_until)
        return false;
      return doubt.is_lost_answer() || lost_its_commit(doubt, record, delivery, repeated);
    };
    for (auto [named, end] = by_delivery_.equal_range({record.produced->id, delivery.t}); named != end;
         ++named) {
      if (explains(*named->second)) return named->second;
    }
    for (const auto& [commit, doubt] : late_commits_) {
      if (commit->partition == record.produced->partition && commit->offset <= record.produced->offset &&
          delivery.t <= commit->t && commit->t < repeated && role != Role::earlier_by_zombie &&
          !is_used_up(*doubt, record))
        return doubt;
    }
    for (auto each = by_last_delivery_.lower_bound(delivery.t); each != by_last_delivery_.end(); ++each) {
      if (explains(*each->second)) return each->second;
    }
    const auto displaced = by_period_.find(
        obstacles_->ownership().last_period_of(delivery.instance, record.produced->partition, delivery.t));
    return displaced != by_period_.end() && explains(*displaced->second) ? displaced->second : nullptr;
  }

  /// A rebalance can move a partition that its owner never revoked. The owner could not commit in it.
  [[nodiscard]] Instant last_chance_to_commit(const Ownership::Period& period, Instant blocked_from) const {
    if (period.released != period.superseded || period.released == never) return period.released;
    for (const Ownership::Rebalance& rebalance : obstacles_->ownership().rebalances) {
      if (rebalance.instance == period.instance && std::max(period.begin, blocked_from) < rebalance.begin &&
          rebalance.begin <= period.released &&
          period.released <= saturating_add(rebalance.end, round_trip_at(period.released)))
        return rebalance.begin;
    }
    return period.released;
  }

  [[nodiscard]] bool lost_its_commit(const Doubt& doubt, const RecordHistory& record,
                                     const Delivered& delivery, Instant repeated) const {
    const Ownership& ownership = obstacles_->ownership();
    const int instance = delivery.instance != 0 ? delivery.instance : doubt.instance;
    const std::int32_t partition = record.produced->partition;
    const Ownership::Period* period = instance != 0
                                          ? ownership.last_period_of(instance, partition, delivery.t)
                                          : ownership.period_at(partition, delivery.t);
    if (doubt.cause == Cause::killed && delivery.t > doubt.t + round_trip_at(doubt.t)) {
      const bool has_no_later_owner =
          period != nullptr && period->begin <= doubt.t && period->superseded > delivery.t;
      if (!has_no_later_owner) return false;
    }
    Instant lost_at = doubt.t;
    if (period != nullptr && doubt.cause == Cause::expelled && period->begin > doubt.t) {
      // The instance has its partition back, but a send that it began before then may still arrive.
      const Instant sends_ended = doubt.t + obstacles_->allowances().retry + route_->longest_call;
      if (delivery.t > sends_ended) return false;
      if (delivery.started.value_or(doubt.t) < period->begin)
        period = ownership.last_period_of(instance, partition, doubt.t);
    }
    if (period != nullptr && doubt.cause == Cause::expelled) {
      // An expulsion is seen only at the instance's next request. Its partition may have moved on before
      // that, for example because a late JoinGroup request gave it up without the instance's knowing.
      const bool was_displaced =
          period->released == period->superseded || has_late_request(*events_, instance, period->released);
      if (was_displaced) lost_at = std::min(lost_at, period->superseded);
    }
    if (doubt.cause == Cause::commit_blocked) {
      // An instance that keeps its partition can commit later.
      if (period == nullptr || last_chance_to_commit(*period, doubt.t) > doubt.deliveries_until ||
          period->read_by_successor.value_or(period->superseded) < doubt.t)
        return false;
    }
    return lost_at <= repeated && lost_at <= record.committed;
  }

  const Route* route_;
  const EventsByType* events_;
  const RouteObstacles* obstacles_;
  const Timing* timing_;
  std::multimap<Instant, const Doubt*> by_last_delivery_;
  std::multimap<std::pair<RecordId, Instant>, const Doubt*> by_delivery_;
  std::map<const Ownership::Period*, const Doubt*> by_period_;
  std::vector<std::pair<const Committed*, const Doubt*>> late_commits_;
};

}  // namespace

std::deque<Doubt> explain_repeats(std::span<RecordHistory> records, const EventsByType& events,
                                  const RouteObstacles& obstacles, const Spec& spec) {
  const auto may_need_doubt = [&](const RecordHistory& record) {
    return !record.repeats().empty() || !obstacles.failed_repeats(record).empty() || record.skip != nullptr;
  };
  if (std::ranges::none_of(records, may_need_doubt) || records.front().route->exactly_once) return {};
  Doubts doubts{*records.front().route, events, obstacles, spec};
  for (RecordHistory& record : records) {
    doubts.explain_prevented_repeats(record);
    doubts.explain(record);
  }
  return std::move(doubts.all);
}

}  // namespace tarry::props
