#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "props/checks/history_index.hpp"

// The entry point of the checks: runs all of them on a history, and computes a run's statistics.
namespace tarry::props {

/// One check that failed.
struct Violation {
  std::string check;      ///< The check's name, such as "loss".
  std::size_t count = 0;  ///< How many times the history breaks the check.
  std::string example;    ///< Describes the earliest case.
  /// The records of the example, as in CheckResult. The pointers are valid only while the HistoryIndex lives,
  /// so a result that comes back from a forked run has none.
  std::vector<const RecordHistory*> records{};
};

/// What became of a run's records. A record that two routes read counts once in `produced`, and once for each
/// route in the other fields.
struct RunStats {
  std::size_t produced = 0;
  std::size_t routed = 0;      ///< Records in a route's source, whatever became of them.
  std::size_t delivered = 0;   ///< Records that reached the target at least once.
  std::size_t duplicates = 0;  ///< Deliveries and dead letters after each record's first.
  std::size_t dead_lettered = 0;
  std::size_t dropped = 0;
  std::size_t cancelled = 0;  ///< Records that were cancelled or replaced, and never arrived.
  std::size_t held = 0;       ///< See `is_held`.
  std::size_t excused = 0;    ///< See LatenessClass.
  /// The share of the delivered records that no excuse covered, needed or not. Zero if none was delivered.
  double checked = 0;
  Duration excused_time{};  ///< The total length of the `excused_periods`.
  Duration late_p50{};      ///< The percentiles cover first deliveries, including the excused ones.
  Duration late_p99{};
  Duration late_max{};

  void forget_lateness() {
    excused = 0;
    checked = 0;
    excused_time = late_p50 = late_p99 = late_max = {};
  }
};

/// The one check that rests on the subject's own word. A simulated run breaks it when an assertion fails
/// inside the subject, be it the engine's or GoogleTest's. The run then ends at once, and the other checks
/// are not applied.
inline constexpr const char* assertion_check = "assertion";

/// The check that reports a scenario's own invariant.
inline constexpr const char* custom_check = "custom";

/// The names of the checks, as scenarios and results spell them.
std::vector<std::string> check_names();

/// Runs the checks that the spec does not skip, and returns those that failed, in the order of `check_names`.
std::vector<Violation> find_violations(const HistoryIndex& index);

RunStats compute_stats(const HistoryIndex& index);

/// The periods in which some obstacle or its allowance lasted, on any route, in order of time.
std::vector<Window> excused_periods(const HistoryIndex& index);

/// The ready time of every lost record.
std::vector<Instant> ready_times_of_lost(const HistoryIndex& index);

/// The lateness of every first delivery, in ascending order.
std::vector<Duration> sorted_lateness(const HistoryIndex& index);

}  // namespace tarry::props
