#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "props/checks/history_index.hpp"

// The checks. A check is a pure function from an indexed history to the violations of one rule. Each check
// has its own .cpp file, which opens with the rule. verdict.cpp lists the checks by name and runs them.
namespace tarry::props {

/// Counts one check's violations, and describes the earliest as an example.
struct CheckResult {
  std::size_t count = 0;
  std::string example;
  Instant example_time = never;
  /// The records that the example is about, as pointers into the HistoryIndex. Several records form an order
  /// cycle: each must precede the next, but the last was delivered before the first.
  std::vector<const RecordHistory*> records{};

  /// Counts a violation at `time`. `record` is null if the violation is not about one record. `describe`
  /// returns the text of the example, and is called only if this violation is the earliest so far.
  void add(Instant time, const RecordHistory* record, std::invocable auto describe) {
    if (count++ > 0 && time >= example_time) return;
    example_time = time;
    records.assign(record != nullptr ? 1 : 0, record);
    example = describe();
  }
};

CheckResult check_loss(const HistoryIndex& index);
CheckResult check_early(const HistoryIndex& index);
CheckResult check_late(const HistoryIndex& index);
CheckResult check_order(const HistoryIndex& index);
CheckResult check_duplicate(const HistoryIndex& index);
CheckResult check_commit(const HistoryIndex& index);
CheckResult check_cancel(const HistoryIndex& index);
CheckResult check_integrity(const HistoryIndex& index);
CheckResult check_give_up(const HistoryIndex& index);
CheckResult check_buffered(const HistoryIndex& index);
CheckResult check_exit(const HistoryIndex& index);
CheckResult check_command(const HistoryIndex& index);
CheckResult check_rate(const HistoryIndex& index);
CheckResult check_custom(const HistoryIndex& index);

// The statistics and the plots use the functions below, so that they agree with the checks.

/// Whether the record is unfinished at the end of the run, and yet not lost. A held record is still
/// uncommitted. It either waits behind an obstacle that never ends, or is unreadable on a route that blocks.
bool is_held(const RecordHistory& record);

/// Whether the record breaks the check `loss`.
bool is_lost(const RecordHistory& record);

/// Whether any delivery of the record breaks the `early` check.
bool is_early(const RecordHistory& record, const HistoryIndex& index);

enum class LatenessClass : std::uint8_t {
  on_time,  ///< Within `Spec::late` of the ready time.
  excused,  ///< Later than that, but an obstacle accounts for the lateness.
  late,     ///< A violation of the `late` check.
};

/// The record must have been delivered.
LatenessClass classify_lateness(const RecordHistory& record, const HistoryIndex& index);

/// Whether an obstacle would have excused some lateness of the record, whether or not it
/// was late. The record must have been delivered.
bool has_excuse(const RecordHistory& record, const HistoryIndex& index);

/// The time from the record's ready time to its first delivery. The record must have been delivered.
inline Duration lateness(const RecordHistory& record) { return record.first_delivery().t - record.ready; }

}  // namespace tarry::props
