// The `late` check: each record is first delivered within `Spec::late` of its ready time.
//
// A fault window or a slow clock extends that deadline. Repeats, dead letters and records that never arrive
// are left to other checks.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// The record's ready time as its sender saw it. A slow clock makes a record seem ready later, by exactly as
/// much as the clock is behind.
Instant ready_by_senders_clock(const RecordHistory& record, const HistoryIndex& index) {
  const Delivered& delivery = record.first_delivery();
  // During a fault window, the sender may have taken the record over from the instance with the slow clock.
  const bool may_have_moved = record.windows->deadline(delivery.t - index.spec->late) > delivery.t;
  Instant ready = record.ready;
  for (const Fault* fault : index.faults) {
    const Duration behind = -fault->effects.clock_step;
    const bool overlaps = fault->t <= delivery.t && record.ready <= window_end(*fault, *index.spec);
    if (behind > Duration::zero() && (fault->instance == delivery.instance || may_have_moved) && overlaps) {
      ready += behind;
    }
  }
  return ready;
}

Instant deadline(const RecordHistory& record, const HistoryIndex& index) {
  return record.windows->deadline(ready_by_senders_clock(record, index));
}

}  // namespace

LatenessClass classify_lateness(const RecordHistory& record, const HistoryIndex& index) {
  if (lateness(record) <= index.spec->late) return LatenessClass::on_time;
  return record.first_delivery().t <= deadline(record, index) ? LatenessClass::excused : LatenessClass::late;
}

CheckResult check_late(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    if (!record.delivered() || classify_lateness(record, index) != LatenessClass::late) return;
    result.add(record.ready, &record, [&] {
      return fmt::format("{} late, being ready at {} and wanted by {}: {}",
                         format_milliseconds(lateness(record)), format_instant(record.ready),
                         format_instant(deadline(record, index)), format_timeline(record));
    });
  });
  return result;
}

}  // namespace tarry::props
