#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// A slow clock makes a record seem ready later, by exactly as much as it is behind.
Instant ready_by_own_clock(const Journey& journey, const Evidence& evidence) {
  const Delivered& delivery = journey.first_delivery();
  // Within a window, the record may have come from the instance with the slow clock to this one.
  const bool may_have_moved = journey.windows->deadline(delivery.t - evidence.contract->late) > delivery.t;
  Instant ready = journey.ready;
  for (const Fault* fault : evidence.faults) {
    const Duration behind = -fault->effects.clock_step;
    const bool overlaps = fault->t <= delivery.t && journey.ready <= window_end(*fault, *evidence.contract);
    if (behind > Duration::zero() && (fault->instance == delivery.instance || may_have_moved) && overlaps) {
      ready += behind;
    }
  }
  return ready;
}

Instant deadline(const Journey& journey, const Evidence& evidence) {
  return journey.windows->deadline(ready_by_own_clock(journey, evidence));
}

}  // namespace

Punctuality punctuality(const Journey& journey, const Evidence& evidence) {
  if (lateness(journey) <= evidence.contract->late) return Punctuality::on_time;
  return journey.first_delivery().t <= deadline(journey, evidence) ? Punctuality::excused : Punctuality::late;
}

Findings check_late(const Evidence& evidence) {
  Findings findings;
  for (const Evidence::OfRoute& of : evidence.routes) {
    for (const Journey& journey : of.journeys) {
      if (!journey.delivered() || punctuality(journey, evidence) != Punctuality::late) continue;
      findings.add(journey.ready, &journey, [&] {
        return fmt::format("{} late, being ready at {} and wanted by {}: {}", format_span(lateness(journey)),
                           format_instant(journey.ready), format_instant(deadline(journey, evidence)),
                           story_of(journey));
      });
    }
  }
  return findings;
}

}  // namespace tarry::props
