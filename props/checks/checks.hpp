#pragma once

#include <concepts>
#include <cstddef>
#include <string>

#include "props/checks/history_index.hpp"

// One file for each check. docs/guarantees.md states them.
namespace tarry::props {

/// Counts a check's violations, and keeps the description of the earliest.
struct CheckResult {
  std::size_t count = 0;
  std::string example;
  Instant example_time = never;
  /// Those of the example. Of several, each must precede the next, and the last was delivered before the
  /// first.
  std::vector<const RecordHistory*> records{};

  void add(Instant time, const RecordHistory* journey, std::invocable auto describe) {
    if (count++ > 0 && time >= example_time) return;
    example_time = time;
    records.assign(journey != nullptr ? 1 : 0, journey);
    example = describe();
  }
};

CheckResult check_loss(const HistoryIndex& evidence);
CheckResult check_early(const HistoryIndex& evidence);
CheckResult check_late(const HistoryIndex& evidence);
CheckResult check_order(const HistoryIndex& evidence);
CheckResult check_duplicate(const HistoryIndex& evidence);
CheckResult check_cancel(const HistoryIndex& evidence);
CheckResult check_integrity(const HistoryIndex& evidence);
CheckResult check_give_up(const HistoryIndex& evidence);
CheckResult check_buffered(const HistoryIndex& evidence);
CheckResult check_exit(const HistoryIndex& evidence);

/// Not finished and not lost: still uncommitted, behind a fault that never heals, or unreadable on a route
/// that blocks.
bool is_held(const RecordHistory& journey, const HistoryIndex& evidence);

/// For a delivered record.
bool is_early(const RecordHistory& journey, const HistoryIndex& evidence);

enum class LatenessClass : std::uint8_t { on_time, excused, late };

/// For a delivered record.
LatenessClass classify_lateness(const RecordHistory& journey, const HistoryIndex& evidence);
inline Duration lateness(const RecordHistory& journey) { return journey.first_delivery().t - journey.ready; }

}  // namespace tarry::props
