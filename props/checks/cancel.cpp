// The `cancel` check: a record never arrives if its cancel or replacement was acknowledged by the cancel
// deadline.
//
// A subject that promises no grace is excused if a fault may have kept it from reading the cancel in time.
// history_index.cpp computes the deadline.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// Whether the fault can keep the route from reading the cancel before the record is due.
bool hides_cancel(const Fault& fault, const RecordHistory& record, const HistoryIndex& index) {
  return fault.effects.cuts_off_kafka && fault.t <= record.due &&
         record.cancelled <= window_end(fault, *index.spec);
}

}  // namespace

CheckResult check_cancel(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    if (record.cancelled == never || record.cancelled > record.cancel_deadline || !record.arrived()) return;
    const auto hides = [&](const Fault* fault) { return hides_cancel(*fault, record, index); };
    if (!record.route->grace && std::ranges::any_of(index.faults, hides)) return;
    result.add(record.first_delivery().t, &record, [&] {
      return fmt::format("cancelled {} before it was due: {}",
                         format_milliseconds(record.due - record.cancelled), format_timeline(record));
    });
  });
  return result;
}

}  // namespace tarry::props
