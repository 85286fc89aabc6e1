// The `give-up` check: a route dead-letters or drops a record only for a good reason.
//
// Either the record is unreadable, or an operator has skipped it, or its target was seen to reject that very
// record, or the record has reached one of the route's retry limits. If `Spec::dead_lettered` is set, exactly
// that many records must be dead-lettered.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// What the target saw of one record before the route gave up on it.
struct Failures {
  std::int64_t attempts = 0;  ///< Without those that were answered with "not now".
  Instant first = never;
  bool rejected = false;
};

using FailuresById = std::unordered_map<RecordId, Failures>;

FailuresById failures_on(const Route& route, const HistoryIndex& index) {
  FailuresById by_id;
  for (const AttemptFailed* attempt : index.events.all<AttemptFailed>()) {
    if (attempt->route != route.name || attempt->destination != AttemptFailed::Destination::target) continue;
    for (const RecordId id : attempt->ids) {
      Failures& failures = by_id[id];
      if (!attempt->says_not_now) ++failures.attempts;
      failures.first = std::min(failures.first, attempt->started);
      failures.rejected = failures.rejected || attempt->outcome == AttemptFailed::Outcome::rejected;
    }
  }
  return by_id;
}

/// The total size of the run's clock jumps.
/// A record can seem to have been failing for that much longer than it has.
Duration clock_slack(const HistoryIndex& index) {
  Duration slack{};
  for (const ClockOff* clock : index.events.all<ClockOff>()) slack += std::chrono::abs(clock->by);
  return slack;
}

/// When the record's attempts may first have failed on their way, where nobody could count them.
Instant first_unseen_failure(Instant first_try, Instant given_up,
                             const std::vector<Window>& unseen_failures) {
  const auto window = std::ranges::lower_bound(unseen_failures, first_try, {}, &Window::end);
  return window == unseen_failures.end() || window->begin > given_up ? never
                                                                     : std::max(window->begin, first_try);
}

/// Judges the records that one route has given up.
class Reasons {
 public:
  Reasons(const HistoryIndex::RouteIndex& route_index, const HistoryIndex& index)
      : route_{route_index.route}, slack_{clock_slack(index)} {
    std::vector<Window> all;
    std::vector<Window> counted;
    for (const Obstacle& obstacle : route_index.obstacles->all()) {
      if (!obstacle.fails_sends) continue;
      all.push_back({obstacle.begin, obstacle.allowance_end()});
      if (obstacle.kind != Obstacle::Kind::throttled) counted.push_back(all.back());
    }
    unseen_failures_ = Windows{std::move(all), {}}.merged();
    unseen_attempts_ = Windows{std::move(counted), {}}.merged();
    for (const Delivered* delivery : index.events.all<Delivered>()) {
      if (delivery->route == route_->name && !delivery->dead_letter) accepted_at_.push_back(delivery->t);
    }
  }

  [[nodiscard]] bool has_reason(const RecordHistory& record, Instant given_up, const Failures& seen) const {
    if (record.unreadable() || (seen.rejected && seen.first <= given_up)) return true;
    if (record.skip != nullptr && record.skip->t <= given_up) return true;
    if (has_used_up_attempts(record, given_up, seen)) return true;
    const Instant unseen = first_unseen_failure(record.due - slack_, given_up, unseen_failures_);
    return route_->give_up_after &&
           saturating_add(std::min(seen.first, unseen), *route_->give_up_after) <= given_up + slack_;
  }

 private:
  [[nodiscard]] bool has_used_up_attempts(const RecordHistory& record, Instant given_up,
                                          const Failures& seen) const {
    if (!route_->max_attempts) return false;
    if (first_unseen_failure(record.due - slack_, given_up, unseen_attempts_) != never) return true;
    if (seen.attempts < *route_->max_attempts) return false;
    // On a route that waits out outages, a failure counts only if another record got through before it.
    const auto accepted =
        std::ranges::upper_bound(accepted_at_, given_up) -
        std::ranges::lower_bound(accepted_at_, seen.first - route_->longest_call - answer_time);
    return !route_->waits_out_outages || accepted >= *route_->max_attempts;
  }

  static constexpr Duration answer_time = std::chrono::seconds{1};

  const Route* route_;
  Duration slack_;
  /// When attempts could fail before any broker or receiver saw them.
  std::vector<Window> unseen_failures_;
  std::vector<Window> unseen_attempts_;  ///< The same without throttles, which use up no attempt.
  std::vector<Instant> accepted_at_;
};

}  // namespace

CheckResult check_give_up(const HistoryIndex& index) {
  CheckResult result;
  std::size_t dead_letters = 0;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    FailuresById failures = failures_on(*route_index.route, index);
    const Reasons reasons{route_index, index};
    for (const RecordHistory& record : route_index.records) {
      const Delivered* dead_letter = record.dead_letter();
      if (dead_letter == nullptr && record.dropped == never) continue;
      dead_letters += dead_letter != nullptr ? 1 : 0;
      const Instant given_up = dead_letter != nullptr ? dead_letter->t : record.dropped;
      const Failures& seen = failures[record.produced->id];
      if (reasons.has_reason(record, given_up, seen)) continue;
      result.add(given_up, &record, [&] {
        return fmt::format("given up too soon, after {} failed attempts: {}", seen.attempts,
                           format_timeline(record));
      });
    }
  }
  const std::size_t expected = index.spec->dead_lettered.value_or(dead_letters);
  if (dead_letters != expected) {
    result.add(never, nullptr,
               [&] { return fmt::format("{} records were dead-lettered, not {}", dead_letters, expected); });
  }
  return result;
}

}  // namespace tarry::props
