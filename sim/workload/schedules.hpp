#pragma once

#include <optional>
#include <string>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "sim/scenario/scenario.hpp"

// Schedules as their producers write them, and as their receivers expect them. It shares no code with the
// engine's dialects.
namespace tarry::sim {

struct ScheduleSpec {
  Schedule dialect;
  std::string id;
  Duration due;                     ///< Since the epoch; whole milliseconds, or seconds for etf1.
  std::optional<Duration> delay{};  ///< The same from the record's timestamp, if that is known.
  std::string topic{};
  std::optional<props::RecordId> replaces{};
};

void add_schedule(Record& record, const ScheduleSpec& appointment, Random& random);
/// Gives it no due time that its dialect can read: none at all or, if `garbled`, a wrong one.
void add_defect(Record& record, Schedule dialect, bool garbled, Random& random);
Record make_cancel(Schedule dialect, Bytes key, const std::string& id, props::RecordId cancelled);

bool has_defect(const Record& record);
/// The record that it cancels or replaces.
std::optional<props::RecordId> cancel_target_of(const Record& record);

/// Fills in the fingerprint that the record had at the route's source, and whether it should be in `topic`.
void inspect(props::Delivered& line, const Route& route, Record record, std::string_view topic);

}  // namespace tarry::sim
