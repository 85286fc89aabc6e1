#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "sim/base/record.hpp"
#include "tarry/config.hpp"

namespace tarry::sim {

/// What a captured record asked of a schedule route. Its due time is long past, so the workload writes the
/// schedule anew, with the same delay.
struct CapturedSchedule {
  std::optional<Duration>
      delay{};       ///< From its timestamp. Empty for a cancel, or if the route cannot read it.
  std::string id{};  ///< Empty if it has none.
  bool is_cancel = false;
};

/// Reads the schedule, and leaves the record with the key that its target should see and without the
/// schedule's headers. `timestamp` is negative if the record has none. Throws ConfigError.
CapturedSchedule take_schedule(Record& record, std::chrono::milliseconds timestamp, const Route& route);

}  // namespace tarry::sim
