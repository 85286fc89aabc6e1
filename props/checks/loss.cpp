// The `loss` check: every record that the source acknowledged is delivered, dead-lettered, dropped or
// cancelled.
//
// The exception is a held record, which the route still has and has a valid reason to keep. The `give-up`
// check decides whether a dead letter or a drop was justified.

#include "props/checks/checks.hpp"

namespace tarry::props {

bool is_held(const RecordHistory& record) {
  if (!record.is_owed || record.finished() != never || record.committed != never || record.cancelled != never)
    return false;
  if (record.deletion != nullptr && !(record.route->scheduled && record.fetched != never)) return false;
  return record.excuse.until == never || record.produced->not_awaited ||
         (record.unreadable() && !record.route->gives_up);
}

bool is_lost(const RecordHistory& record) {
  return record.is_owed && record.finished() == never && record.cancelled == never && !is_held(record);
}

CheckResult check_loss(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    if (is_lost(record)) result.add(record.due, &record, [&] { return format_timeline(record); });
  });
  return result;
}

}  // namespace tarry::props
