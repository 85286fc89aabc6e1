// A failed attempt stands in front of its own records, and of whatever shares its batch sequence, its
// connection or its transaction. Other records are excused only if the destination would have failed them
// too, or if failing attempts leave them no room.

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "props/checks/excuses/find_obstacles.hpp"
#include "props/checks/excuses/windows.hpp"

namespace tarry::props {
namespace {

using Kind = Obstacle::Kind;
using Scope = Obstacle::Scope;
using Destination = AttemptFailed::Destination;
using Outcome = AttemptFailed::Outcome;

constexpr int not_now_answers_before_probing = 8;

bool is_call(const AttemptFailed& attempt, const Route& route) {
  return route.target != Target::kafka && attempt.destination == Destination::target;
}

/// A route that can give up on a record must do so, and may not wait for ever.
bool may_wait_for_ever(const AttemptFailed& attempt, const Route& route) {
  const bool reaches_limit =
      route.give_up_after || (route.max_attempts && !route.waits_out_outages && !attempt.says_not_now);
  const bool must_give_up = attempt.destination == Destination::target && route.gives_up &&
                            (attempt.outcome == Outcome::rejected || reaches_limit);
  return !must_give_up;
}

/// When a call that gets no answer times out. While RabbitMQ blocks a connection it confirms nothing, so the
/// time for its messages starts again afterwards.
class CallTimeouts {
 public:
  explicit CallTimeouts(const ObstacleSearch& search) : timeout_{search.route.longest_call} {
    if (search.route.target != Target::amqp) return;
    std::map<int, std::vector<Window>> blocks;
    for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
      if (attempt->route == search.route.name && attempt->until > attempt->t)
        blocks[attempt->instance].push_back({attempt->t, saturating_add(attempt->until, timeout_)});
    }
    for (auto& [instance, windows] : blocks) blocks_.try_emplace(instance, std::move(windows), Duration{});
  }

  [[nodiscard]] Instant of(const AttemptFailed& attempt) const {
    const Instant timeout = attempt.started + timeout_;
    const auto blocks = blocks_.find(attempt.instance);
    if (blocks == blocks_.end() || attempt.breaks_connection) return timeout;
    return blocks->second.excuse_at(timeout, timeout).until;
  }

 private:
  Duration timeout_;
  std::map<int, Windows> blocks_;  ///< By instance. Each window includes the timeout that follows the block.
};

/// Counts each instance's answers of "not now" since it was last told of a success.
class NotNowRuns {
 public:
  explicit NotNowRuns(const ObstacleSearch& search) : search_{&search} {
    for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
      if (attempt->outcome == Outcome::answer_lost)
        lost_answers_.insert(attempt->ids.begin(), attempt->ids.end());
    }
  }

  /// Takes the answers in order of time, and returns the length of the run that this one belongs to.
  int extend(const AttemptFailed& answer) {
    const auto is_known_success = [&](const Delivered* delivery) {
      return delivery->instance == answer.instance && delivery->route == answer.route && delivery->id &&
             !delivery->dead_letter && !lost_answers_.contains(*delivery->id);
    };
    Run& run = runs_[answer.instance];
    // Answers that are less than a round trip apart may reach the instance in either order.
    const Instant begin = run.last + search_->spec.timing.round_trip;
    const Instant end = answer.t - search_->spec.timing.round_trip;
    if (begin < end && std::ranges::any_of(search_->events.between<Delivered>(begin, end), is_known_success))
      run.length = 0;
    run.last = answer.t;
    return ++run.length;
  }

 private:
  struct Run {
    int length = 0;
    Instant last{};
  };

  const ObstacleSearch* search_;
  std::set<RecordId> lost_answers_;
  std::map<int, Run> runs_;
};

/// librdkafka queues a Metadata request at each refresh while a connection hangs. It never drops one that it
/// has not sent, and sends them ahead of any batch. So a run of hangs leaves a backlog of them.
class MetadataBacklogs {
 public:
  explicit MetadataBacklogs(const Timing& timing) : timing_{&timing} {}

  /// Takes the hangs in order of time, and returns how long the instance's backlog may take after this one.
  Duration add(const Obstacle& hang) {
    Run& run = runs_[hang.instance];
    if (hang.begin > run.end + hang.allowance + time_to_send(run)) run.hung = {};
    run.hung += std::max(hang.end - std::max(hang.begin, run.end), Duration{});
    run.end = std::max(run.end, hang.end);
    return time_to_send(run);
  }

 private:
  struct Run {
    Duration hung{};
    Instant end{};
  };

  [[nodiscard]] Duration time_to_send(const Run& run) const {
    const Duration interval = std::max<Duration>(timing_->metadata_refresh, std::chrono::milliseconds{1});
    return run.hung / interval * timing_->round_trip;
  }

  const Timing* timing_;
  std::map<int, Run> runs_;  ///< By instance.
};

/// The attempt as its sender saw it, from when it was sent until its failure was known.
Obstacle as_sender_saw_it(const AttemptFailed& attempt, const ObstacleSearch& search,
                          const CallTimeouts& timeouts) {
  const Route& route = search.route;
  const bool times_out = attempt.outcome == Outcome::unanswered && is_call(attempt, route);
  const Instant end = std::max(attempt.until, times_out ? timeouts.of(attempt) : attempt.t);
  return {.kind = Kind::failed_attempt,
          .begin = attempt.started - search.spec.timing.round_trip,
          .end = std::min(end, search.end_of_run),
          .allowance = search.allowances.retry,
          .instance = attempt.instance,
          .may_last_for_ever = may_wait_for_ever(attempt, route)};
}

/// Extends the obstacle to the time at which the destination would accept the attempt.
Obstacle until_accepted(Obstacle obstacle, const AttemptFailed& attempt) {
  if (attempt.fails_until != never || obstacle.may_last_for_ever)
    obstacle.end = std::max(obstacle.end, attempt.fails_until);
  return obstacle;
}

void add_for_records(ObstacleSearch& search, Obstacle obstacle, const std::vector<RecordId>& ids) {
  if (ids.empty()) return;
  obstacle.scope = Scope::named;
  obstacle.instance = 0;
  const Obstacle& added = search.found.emplace_back(obstacle);
  for (const RecordId id : ids) search.named[id].push_back(&added);
}

/// An instance that replaces its consumer stops sending, and first waits for the attempts that it cannot call
/// back. It then gives up its membership. Its commit shows that it was not expelled for blocking.
void add_for_replaced_consumer(ObstacleSearch& search, const Obstacle& hang) {
  const Duration margin = search.allowances.reconnect;
  const auto is_expulsion = [&](const InstanceChanged* change) {
    return change->state == InstanceChanged::State::expelled && change->instance == hang.instance &&
           change->detail == search.route.name;
  };
  const auto is_own = [&](const Committed* commit) {
    return commit->instance == hang.instance && commit->route == search.route.name;
  };
  if (std::ranges::none_of(search.events.between<InstanceChanged>(hang.end, hang.end + margin),
                           is_expulsion) ||
      std::ranges::none_of(search.events.between<Committed>(hang.end - margin, hang.end), is_own))
    return;
  search.found.push_back({.kind = Kind::consumer_replacement,
                          .begin = hang.begin,
                          .end = hang.end,
                          .allowance = margin,
                          .instance = hang.instance});
}

void add_for_shared_state(ObstacleSearch& search, Obstacle obstacle, const AttemptFailed& attempt) {
  const bool rejected = attempt.outcome == Outcome::rejected;
  const bool to_dead_letter = attempt.destination == Destination::dead_letter;
  // No backoff follows a rejection, but the producer or the channel is replaced.
  if (rejected) obstacle.allowance = search.allowances.reconnect;
  obstacle.fails_sends = attempt.breaks_connection;

  if (search.route.exactly_once || attempt.destination == Destination::store) {
    obstacle.kind = Kind::failed_transaction;
    obstacle.blocks_commits = true;
    obstacle.fails_sends = attempt.breaks_connection || attempt.destination != Destination::target;
  } else if (attempt.breaks_connection) {
    obstacle.kind = Kind::broken_connection;
    if (to_dead_letter) obstacle.scope = Scope::undelivered;
  } else if (attempt.sequence_partition) {
    // A rejected batch ends the sequences of all the producer's partitions.
    obstacle.kind = Kind::retried_batch;
    obstacle.partition = *attempt.sequence_partition;
    if (!rejected) obstacle.scope = Scope::target_partition;
    if (to_dead_letter) obstacle.scope = Scope::undelivered;
  } else {
    return;
  }
  search.found.push_back(obstacle);
}

/// When a route replaces its producer, all its records wait for the new one to start. The failed batch's next
/// attempt, or its delivery, shows when that was.
void add_for_replaced_producers(ObstacleSearch& search) {
  const Route& route = search.route;
  const std::optional<Duration> replaced_after = producer_replaced_after(route);
  if (!replaced_after) return;
  const Duration round_trip = search.spec.timing.round_trip;
  const Duration start_up = search.allowances.start_producer;
  // A record that the old producer had no time to send has still used its turn of the rate.
  const Duration unseen_turn = route.send_interval.value_or(Duration{});
  std::map<RecordId, const AttemptFailed*> first_failures;
  const auto end_retries = [&](RecordId id, Instant time) {
    const auto failure = first_failures.extract(id);
    if (!failure || time + round_trip < failure.mapped()->started + *replaced_after) return;
    search.found.push_back({.kind = Kind::retried_batch,
                            .begin = time - start_up - unseen_turn,
                            .end = time,
                            .allowance = start_up,
                            .instance = failure.mapped()->instance});
  };
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    if (attempt->route != route.name || attempt->destination != Destination::target) continue;
    for (const RecordId id : attempt->ids) {
      if (attempt->sequence_partition) {
        first_failures.try_emplace(id, attempt);
      } else {
        end_retries(id, attempt->started);
      }
    }
  }
  if (first_failures.empty()) return;
  for (const Delivered* delivery : search.events.all<Delivered>()) {
    if (delivery->route == route.name && delivery->id) end_retries(*delivery->id, delivery->t);
  }
}

/// A change in the number of an instance's slots that failing attempts hold.
struct SlotChange {
  Instant time;
  int change;
  bool is_retry;

  auto operator<=>(const SlotChange&) const = default;
};

/// Tells an instance's retries from its first attempts. It need not know of a failure from before its latest
/// assignment, whoever met that failure.
class KnownFailures {
 public:
  explicit KnownFailures(const ObstacleSearch& search) : search_{&search} {}

  /// Takes the attempts in order of time, and returns whether this one is a retry.
  bool add(const AttemptFailed& attempt) {
    const auto [last, is_first] =
        last_failures_.try_emplace({attempt.instance, attempt.ids.front()}, attempt.t);
    const auto is_to_instance = [&](const Assigned* assigned) {
      return assigned->instance == attempt.instance && assigned->route == attempt.route;
    };
    const Instant earlier = std::exchange(last->second, attempt.t);
    return !is_first &&
           std::ranges::none_of(search_->events.between<Assigned>(earlier, attempt.t), is_to_instance);
  }

 private:
  const ObstacleSearch* search_;
  std::map<std::pair<int, RecordId>, Instant> last_failures_;  ///< By instance and record.
};

/// Retries may hold only half of the slots, so that records that have not failed always get their turn.
void add_for_occupied_slots(ObstacleSearch& search, int instance, std::vector<SlotChange> changes) {
  const auto slots = static_cast<std::int64_t>(search.route.concurrency);
  const std::int64_t retry_slots = std::max<std::int64_t>(1, slots / 2);
  std::ranges::sort(changes);
  std::int64_t first_attempts = 0;
  std::int64_t retries = 0;
  for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
    (changes[i].is_retry ? retries : first_attempts) += changes[i].change;
    if (first_attempts + retries == 0) continue;
    const bool all_taken = first_attempts + std::min(retries, retry_slots) >= slots;
    search.found.push_back({.kind = Kind::occupied_slots,
                            .begin = changes[i].time,
                            .end = changes[i + 1].time,
                            .allowance = search.route.time_per_record,
                            .scope = all_taken ? Scope::all : Scope::held_up,
                            .instance = instance});
  }
}

}  // namespace

void find_attempt_obstacles(ObstacleSearch& search) {
  const CallTimeouts timeouts{search};
  std::map<int, std::vector<SlotChange>> slot_changes;  // By instance.
  NotNowRuns not_now_runs{search};
  KnownFailures known_failures{search};
  MetadataBacklogs metadata_backlogs{search.spec.timing};
  for (const AttemptFailed* attempt : search.events.all<AttemptFailed>()) {
    if (attempt->route != search.route.name) continue;
    Obstacle obstacle = as_sender_saw_it(*attempt, search, timeouts);
    if (attempt->breaks_connection && !is_call(*attempt, search.route))
      obstacle.allowance += metadata_backlogs.add(obstacle);
    add_for_records(search, until_accepted(obstacle, *attempt), attempt->ids);
    add_for_records(search, obstacle, attempt->bystanders);
    add_for_shared_state(search, obstacle, *attempt);
    if (obstacle.end > attempt->t) add_for_replaced_consumer(search, obstacle);

    // A route that waits out outages cannot tell one from a run of failures that some keys cause.
    if (search.route.waits_out_outages && is_call(*attempt, search.route) &&
        attempt->outcome != Outcome::rejected)
      search.found.emplace_back(obstacle).kind = Kind::probing;
    // After several answers of "not now" in a row, any route retries one record at a time.
    if (attempt->says_not_now && not_now_runs.extend(*attempt) >= not_now_answers_before_probing) {
      Obstacle& probing = search.found.emplace_back(obstacle);
      probing.kind = Kind::probing;
      probing.scope = Scope::held_up;
    }
    if (attempt->fails_every_record) {
      Obstacle outage = until_accepted(obstacle, *attempt);
      outage.kind = Kind::failing_destination;
      outage.instance = 0;
      if (attempt->destination == Destination::dead_letter) outage.scope = Scope::undelivered;
      search.found.push_back(outage);
    }
    if (is_call(*attempt, search.route) && !attempt->ids.empty()) {
      const bool is_retry = known_failures.add(*attempt);
      slot_changes[attempt->instance].push_back({obstacle.begin, 1, is_retry});
      slot_changes[attempt->instance].push_back({obstacle.end + search.spec.timing.round_trip, -1, is_retry});
    }
  }
  for (auto& [instance, changes] : slot_changes) add_for_occupied_slots(search, instance, std::move(changes));
  add_for_replaced_producers(search);
}

std::optional<Duration> producer_replaced_after(const Route& route) {
  if (!route.gives_up || !route.has_retry_limit()) return std::nullopt;
  return std::chrono::seconds{1};
}

}  // namespace tarry::props
