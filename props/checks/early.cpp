// The `early` check: no record arrives before its due time, not even by a microsecond.
//
// The only excuse is that the sender's own clock had reached the due time because of a clock jump. An
// unreadable record has no due time, so it may be dead-lettered but never delivered to the target. A handler
// has the record from the moment at which it is called.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

Instant arrival_time(const Delivered& delivery) { return delivery.started.value_or(delivery.t); }

/// What the instance's wall clock showed at `time`. If the clock jumps at that very moment, `just_before`
/// chooses the reading before the jump.
Instant clock_reading(const HistoryIndex& index, int instance, Instant time, bool just_before) {
  Instant reading = time;
  for (const ClockOff* clock : index.events.all<ClockOff>()) {
    const bool active =
        just_before ? clock->t < time && time <= clock->until : clock->t <= time && time < clock->until;
    if (active && clock->instance == instance) reading += clock->by;
  }
  return reading;
}

/// The latest time that the sender's clock had shown by the time of the delivery, and at least the true time.
/// The clock shows its highest reading either at the delivery or just before it jumps back.
Instant highest_clock_reading(const HistoryIndex& index, const Delivered& delivery) {
  const Instant arrival = arrival_time(delivery);
  Instant latest = std::max(arrival, clock_reading(index, delivery.instance, arrival, false));
  for (const ClockOff* clock : index.events.all<ClockOff>()) {
    for (const Instant step : {clock->t, clock->until}) {
      if (step <= arrival) {
        latest = std::max(latest, clock_reading(index, delivery.instance, step, true));
      }
    }
  }
  return latest;
}

/// The record's first delivery that is early, or null.
const Delivered* early_delivery(const RecordHistory& record, const HistoryIndex& index) {
  const auto found = std::ranges::find_if(record.deliveries, [&](const Delivered* delivery) {
    if (record.unreadable()) return !delivery->dead_letter;
    return record.route->waits_for_due_time && arrival_time(*delivery) < record.due &&
           highest_clock_reading(index, *delivery) < record.due;
  });
  return found == record.deliveries.end() ? nullptr : *found;
}

}  // namespace

bool is_early(const RecordHistory& record, const HistoryIndex& index) {
  return early_delivery(record, index) != nullptr;
}

CheckResult check_early(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    const Delivered* delivery = early_delivery(record, index);
    if (delivery == nullptr) return;
    result.add(delivery->t, &record, [&] {
      if (record.unreadable()) return "delivered though it has no due time: " + format_timeline(record);
      return fmt::format("{} early: {}", format_milliseconds(record.due - arrival_time(*delivery)),
                         format_timeline(record));
    });
  });
  return result;
}

}  // namespace tarry::props
