// The `late` check: each record is first delivered within `Spec::late` of its ready time.
//
// An excuse extends that deadline, but never beyond `Spec::late_max`. That bound counts from the end of any
// pause. With it, a record that an obstacle holds for ever is late too. Repeats, dead letters and lost
// records are left to other checks.

#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

Instant deadline(const RecordHistory& record, const HistoryIndex& index) {
  const Instant with_excuses = saturating_add(record.excuse.until, index.spec->late);
  return index.spec->late_max ? std::min(with_excuses, saturating_add(record.resumed, *index.spec->late_max))
                              : with_excuses;
}

std::string excuse_text(const RecordHistory& record) {
  if (record.excuse.obstacle == nullptr) return "nothing stood in its way";
  return "it was excused until " +
         (record.excuse.until == never ? "the end" : format_instant(record.excuse.until)) + ", because " +
         describe(*record.excuse.obstacle);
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
    if (index.spec->late_max && !record.unreadable() && record.resumed != never && is_held(record)) {
      result.add(record.ready, &record,
                 [&] { return "held for longer than `late_max`: " + format_timeline(record); });
    }
    if (!record.delivered() || classify_lateness(record, index) != LatenessClass::late) return;
    result.add(record.ready, &record, [&] {
      return fmt::format("{} late, being ready at {} and wanted by {}: {}; {}",
                         format_milliseconds(lateness(record)), format_instant(record.ready),
                         format_instant(deadline(record, index)), format_timeline(record),
                         excuse_text(record));
    });
  });
  return result;
}

}  // namespace tarry::props
