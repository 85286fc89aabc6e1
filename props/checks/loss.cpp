// The `loss` check: every record that the source acknowledged is delivered, dead-lettered, dropped or
// cancelled.
//
// The exception is a held record, which the route still has and has a valid reason to keep. The `give-up`
// check decides whether a dead letter or a drop was justified.

#include <algorithm>

#include "props/checks/checks.hpp"
#include "props/checks/fault_scope.hpp"

namespace tarry::props {

bool is_held(const RecordHistory& record, const HistoryIndex& index) {
  if (record.arrived() || record.dropped != never || record.committed != never || record.cancelled != never)
    return false;
  if (record.unreadable() && !record.route->gives_up) return true;
  return std::ranges::any_of(index.faults, [&](const Fault* fault) {
    const Route& route = *record.route;
    // A route that can give up on the record must do so, and may not wait for ever.
    const bool must_give_up = fault->effects.fails_sends && route.gives_up &&
                              (fault->effects.refuses_permanently || route.min_retry_time);
    return fault->until == never && can_delay(*fault, record) && !must_give_up;
  });
}

CheckResult check_loss(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    if (!record.arrived() && record.dropped == never && record.cancelled == never &&
        !is_held(record, index)) {
      result.add(record.due, &record, [&] { return format_timeline(record); });
    }
  });
  return result;
}

}  // namespace tarry::props
