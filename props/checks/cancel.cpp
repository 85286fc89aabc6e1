// The `cancel` check: a record never arrives if its cancel or replacement was acknowledged by the cancel
// deadline.
//
// A subject that promises no grace is excused if an obstacle may have kept it from reading the cancel in
// time. history_index.cpp computes the deadline.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_cancel(const HistoryIndex& index) {
  CheckResult result;
  for (const HistoryIndex::RouteIndex& route_index : index.routes) {
    for (const RecordHistory& record : route_index.records) {
      if (record.cancelled == never || record.cancelled > record.cancel_deadline || !record.arrived())
        continue;
      if (!record.route->grace &&
          route_index.obstacles->extend(record, {record.cancelled}).until >= record.due)
        continue;
      result.add(record.first_delivery().t, &record, [&] {
        return fmt::format("cancelled {} before it was due: {}",
                           format_milliseconds(record.due - record.cancelled), format_timeline(record));
      });
    }
  }
  return result;
}

}  // namespace tarry::props
