// The `give-up` check: a route dead-letters or drops a record only for a good reason.
//
// Either the record is unreadable, or a fault could have failed that very record. Unless the fault is a
// permanent refusal, the route must also have a retry limit, and must have retried for
// `Route::min_retry_time`. If `Spec::dead_lettered` is set, exactly that many records must be dead-lettered.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"
#include "props/checks/fault_scope.hpp"

namespace tarry::props {
namespace {

/// The total size of the run's clock jumps.
/// A record can seem to have been failing for that much longer than it has.
Duration clock_slack(const HistoryIndex& index) {
  Duration slack{};
  for (const Fault* fault : index.faults) slack += std::chrono::abs(fault->effects.clock_step);
  return slack;
}

/// Whether the fault explains why the route gave up on the record at the time `given_up`.
bool explains(const Fault& fault, const RecordHistory& record, Instant given_up, const HistoryIndex& index) {
  const Route& route = *record.route;
  const FaultEffects& effects = fault.effects;
  const bool can_fail_sends = effects.fails_sends || (effects.cuts_off_kafka && route.kafka_target) ||
                              (effects.cuts_off_receivers && route.url_target);
  if (!can_fail_sends || !affects(fault, record) || fault.t > given_up) return false;
  const Instant first_try = record.due - clock_slack(index);
  if (first_try > window_end(fault, *index.spec)) return false;
  if (effects.refuses_permanently) return true;
  return route.min_retry_time &&
         given_up + clock_slack(index) >= std::max(fault.t, first_try) + *route.min_retry_time;
}

}  // namespace

CheckResult check_give_up(const HistoryIndex& index) {
  CheckResult result;
  std::size_t dead_letters = 0;
  index.for_each_record([&](const RecordHistory& record) {
    const Delivered* dead_letter = record.dead_letter();
    if (dead_letter == nullptr && record.dropped == never) return;
    dead_letters += dead_letter != nullptr ? 1 : 0;
    const Instant given_up = dead_letter != nullptr ? dead_letter->t : record.dropped;
    const auto explained = [&](const Fault* fault) { return explains(*fault, record, given_up, index); };
    if (record.unreadable() || std::ranges::any_of(index.faults, explained)) return;
    result.add(given_up, &record,
               [&] { return "no fault explains giving up so soon on " + format_timeline(record); });
  });
  const std::size_t expected = index.spec->dead_lettered.value_or(dead_letters);
  if (dead_letters != expected) {
    result.add(never, nullptr,
               [&] { return fmt::format("{} records were dead-lettered, not {}", dead_letters, expected); });
  }
  return result;
}

}  // namespace tarry::props
