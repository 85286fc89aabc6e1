#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// Clocks that step can make a record seem to have been failing for longer than it has.
Duration clock_slack(const HistoryIndex& evidence) {
  Duration slack{};
  for (const Fault* fault : evidence.faults) slack += std::chrono::abs(fault->effects.clock_step);
  return slack;
}

bool explains(const Fault& fault, const RecordHistory& journey, Instant given_up,
              const HistoryIndex& evidence) {
  const Route& route = *journey.route;
  const FaultEffects& effects = fault.effects;
  const bool can_fail_it = effects.fails_sends || (effects.cuts_off_kafka && route.kafka_target) ||
                           (effects.cuts_off_receivers && route.url_target);
  if (!can_fail_it || !affects(fault, journey) || fault.t > given_up) return false;
  const Instant first_try = journey.due - clock_slack(evidence);
  if (first_try > window_end(fault, *evidence.spec)) return false;
  if (effects.refuses_permanently) return true;
  return route.min_retry_time &&
         given_up + clock_slack(evidence) >= std::max(fault.t, first_try) + *route.min_retry_time;
}

}  // namespace

CheckResult check_give_up(const HistoryIndex& evidence) {
  CheckResult findings;
  std::size_t dead_letters = 0;
  evidence.for_each_record([&](const RecordHistory& journey) {
    const Delivered* letter = journey.dead_letter();
    if (letter == nullptr && journey.dropped == never) return;
    dead_letters += letter != nullptr ? 1 : 0;
    const Instant given_up = letter != nullptr ? letter->t : journey.dropped;
    const auto explained = [&](const Fault* fault) { return explains(*fault, journey, given_up, evidence); };
    if (journey.unreadable() || std::ranges::any_of(evidence.faults, explained)) return;
    findings.add(given_up, &journey,
                 [&] { return "no fault explains giving up so soon on " + format_timeline(journey); });
  });
  const std::size_t expected = evidence.spec->dead_lettered.value_or(dead_letters);
  if (dead_letters != expected) {
    findings.add(never, nullptr, [&] {
      return fmt::format("{} records were dead-lettered, not {}", dead_letters, expected);
    });
  }
  return findings;
}

}  // namespace tarry::props
