#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/base/schedule.hpp"

// Reads the headers by which a record on a schedule route gives its due time, or cancels another record.
// There are three header formats: tarry, spring and etf1. docs/schedules.md describes them.
namespace tarry::formats {

// The headers of the tarry format.
inline constexpr std::string_view due_header = "tarry-due";
inline constexpr std::string_view delay_header = "tarry-delay";
inline constexpr std::string_view id_header = "tarry-id";
inline constexpr std::string_view cancel_header = "tarry-cancel";

/// What a record's headers ask for. The record is a schedule, a cancel, or unreadable.
struct ScheduleRequest {
  CancelKey cancel_key{};     ///< `no_cancel_key` if the record has no schedule id.
  bool is_cancel = false;     ///< The record only cancels the pending schedule with the same cancel key.
  Timestamp due{};            ///< Later than 1970 for a schedule. Zero for a cancel or an unreadable record.
  std::string parse_error{};  ///< Why the record is unreadable. Empty for any other record.
  std::string topic{};        ///< The target topic, if the record names one other than the route's `to`.
};

/// The functions that implement one header format for one route. They may be called on several threads at
/// once.
struct HeaderFormat {
  /// Bad headers are reported in `parse_error`, and not by an exception.
  std::function<ScheduleRequest(const Record&)> read{};
  /// Returns the record as the target should get it. It is not set if the format delivers records unchanged.
  std::function<Record(const Record&)> rewrite{};
};

/// The header format that the route's `schedule` setting names, which must not be `none`.
HeaderFormat header_format_of(const Route& route);

/// How an operator names a schedule: by the key that the target will see, and by its schedule id.
struct ScheduleName {
  Bytes key{};
  Bytes id{};
};

ScheduleName name_of_schedule(Schedule format, const Record& record);

/// Gives the record the headers of a schedule, in place of any that it has. Throws ConfigError if the format
/// cannot express that.
Record as_schedule(Schedule format, Record record, const Bytes& id, Timestamp due);

}  // namespace tarry::formats
