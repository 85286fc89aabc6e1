#pragma once

#include <functional>
#include "engine/base/schedule.hpp"

// The conventions by which a record's headers say when it is due.
namespace tarry::formats {

inline constexpr std::string_view due_header = "tarry-due";
inline constexpr std::string_view delay_header = "tarry-delay";
inline constexpr std::string_view id_header = "tarry-id";
inline constexpr std::string_view cancel_header = "tarry-cancel";

/// What a record of a schedule route's source asks for.
struct ScheduleRequest {
  CancelKey cancel_key{};
  bool is_cancel = false;     ///< It only withdraws what has that name.
  Timestamp due{};            ///< After the epoch, unless it cancels or has a defect.
  std::string parse_error{};  ///< Why it cannot be scheduled.
  std::string topic{};        ///< If it names a target of its own.
};

/// One convention for schedules in headers.
struct HeaderFormat {
  std::function<ScheduleRequest(const Record&)> read{};
  /// The record as its target gets it. Empty if that is as it came.
  std::function<Record(const Record&)> rewrite{};
};

/// Of a route that has a `schedule`. It may be used on several threads at once.
HeaderFormat header_format_of(const Route& route);

}  // namespace tarry::formats
