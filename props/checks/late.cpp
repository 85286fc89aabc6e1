// The `late` check: each record is first delivered within `Spec::late` of its ready time.
//
// A fault window or a slow clock extends that deadline, but never beyond `Spec::late_max`. With that bound, a
// record that a fault holds for ever is late too. Repeats, dead letters and lost records are left to other
// checks.

#include <fmt/core.h>

#include <algorithm>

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
  const Instant with_excuses = record.windows->deadline(ready_by_senders_clock(record, index));
  return index.spec->late_max ? std::min(with_excuses, record.ready + *index.spec->late_max) : with_excuses;
}

}  // namespace

LatenessClass classify_lateness(const RecordHistory& record, const HistoryIndex& index) {
  const Spec& spec = *index.spec;
  if (lateness(record) <= std::min(spec.late, spec.late_max.value_or(spec.late)))
    return LatenessClass::on_time;
  return record.first_delivery().t <= deadline(record, index) ? LatenessClass::excused : LatenessClass::late;
}

bool has_excuse(const RecordHistory& record, const HistoryIndex& index) {
  return deadline(record, index) > record.ready + index.spec->late;
}

CheckResult check_late(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    if (index.spec->late_max && !record.unreadable() && is_held(record, index)) {
      result.add(record.ready, &record,
                 [&] { return "held for longer than `late_max`: " + format_timeline(record); });
    }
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
