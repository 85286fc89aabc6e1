// The `duplicate` check: a delivery in doubt explains every repeat. excuses/explain_repeats.cpp has the
// rules.
//
// A repeat is any delivery beyond the record's `outputs`. Nothing explains one of a record that should have
// no output, or one on an exactly-once route. If `Spec::duplicates` is set, the rule is instead that there
// are at most that many repeats, explained or not.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_duplicate(const HistoryIndex& index) {
  const std::optional<std::size_t> allowed = index.spec->duplicates;
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    for (const Delivered* repeat : record.repeats().subspan(allowed ? 0 : record.doubts.size()))
      result.add(repeat->t, &record, [&] { return format_timeline(record); });
  });
  if (result.count <= allowed.value_or(0)) return {};
  if (!allowed && result.records.front()->outputs() == 0) return result;
  result.example = allowed
                       ? fmt::format("more repeats than the {} allowed, such as {}", *allowed, result.example)
                       : "no delivery in doubt explains the repeat of " + result.example;
  return result;
}

}  // namespace tarry::props
