#pragma once

#include <optional>
#include <string>

#include "props/history/history.hpp"
#include "sim/base/random.hpp"
#include "sim/base/record.hpp"
#include "tarry/config.hpp"

// Writes the headers of schedules and cancels in each header format, as a user's producer would. It shares no
// code with the engine's parsers. Headers that begin with "sim-" are the simulator's own, and tell the
// recorder what the workload meant.
namespace tarry::sim {

/// What the headers of one schedule are to say.
struct ScheduleSpec {
  Schedule header_format;
  std::string id;  ///< The schedule id. Empty if there is none.
  Duration due;    ///< Since the Unix epoch, in whole milliseconds, or whole seconds for etf1.
  std::optional<Duration> delay{};  ///< The due time minus the record's timestamp, if the timestamp is known.
  std::string topic{};              ///< The target topic to name, which only etf1 can do. Empty for none.
  std::optional<props::RecordId> replaces{};
};

/// Makes the record a schedule. Where the format has several ways to give a due time, `random` picks one.
void add_schedule(Record& record, const ScheduleSpec& spec, Random& random);
/// Makes the record unreadable for a schedule route. It gets no due time or, if `garbled`, possibly an
/// invalid one.
void make_unreadable(Record& record, Schedule header_format, bool garbled, Random& random);
/// A captured cancel may have no target, because its schedule was written before the capture began.
Record make_cancel(Schedule header_format, Bytes key, const std::string& schedule_id,
                   std::optional<props::RecordId> cancel_target);

/// Whether the record went through `make_unreadable`.
bool is_unreadable(const Record& record);
/// Whether the record is a cancel without a target.
bool cancels_nothing(const Record& record);
/// The schedule that this record cancels or replaces, if any.
std::optional<props::RecordId> cancel_target_of(const Record& record);

}  // namespace tarry::sim
