#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// A slow clock makes a record seem ready later, by exactly as much as it is behind.
Instant ready_by_own_clock(const RecordHistory& journey, const HistoryIndex& evidence) {
  const Delivered& delivery = journey.first_delivery();
  // Within a window, the record may have come from the instance with the slow clock to this one.
  const bool may_have_moved = journey.windows->deadline(delivery.t - evidence.spec->late) > delivery.t;
  Instant ready = journey.ready;
  for (const Fault* fault : evidence.faults) {
    const Duration behind = -fault->effects.clock_step;
    const bool overlaps = fault->t <= delivery.t && journey.ready <= window_end(*fault, *evidence.spec);
    if (behind > Duration::zero() && (fault->instance == delivery.instance || may_have_moved) && overlaps) {
      ready += behind;
    }
  }
  return ready;
}

Instant deadline(const RecordHistory& journey, const HistoryIndex& evidence) {
  return journey.windows->deadline(ready_by_own_clock(journey, evidence));
}

}  // namespace

LatenessClass classify_lateness(const RecordHistory& journey, const HistoryIndex& evidence) {
  if (lateness(journey) <= evidence.spec->late) return LatenessClass::on_time;
  return journey.first_delivery().t <= deadline(journey, evidence) ? LatenessClass::excused
                                                                   : LatenessClass::late;
}

CheckResult check_late(const HistoryIndex& evidence) {
  CheckResult findings;
  for (const HistoryIndex::RouteIndex& of : evidence.routes) {
    for (const RecordHistory& journey : of.records) {
      if (!journey.delivered() || classify_lateness(journey, evidence) != LatenessClass::late) continue;
      findings.add(journey.ready, &journey, [&] {
        return fmt::format("{} late, being ready at {} and wanted by {}: {}",
                           format_milliseconds(lateness(journey)), format_instant(journey.ready),
                           format_instant(deadline(journey, evidence)), format_timeline(journey));
      });
    }
  }
  return findings;
}

}  // namespace tarry::props
