#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "engine/core/record.hpp"

namespace tarry::core {

/// Identifies a schedule within its source partition, and orders them as they leave.
struct Rank {
  Timestamp due{};  ///< Zero if the record's due time is unreadable, so that it is dealt with at once.
  Offset offset{};
  Timestamp
      stamp{};  ///< The record's own, or `no_stamp`. An offset alone recurs in a topic that is made anew.

  auto operator<=>(const Rank&) const = default;
};

inline constexpr Timestamp no_stamp{std::chrono::milliseconds{-1}};

inline Timestamp stamp_in(const Record& record) {
  return record.timestamp ? std::chrono::floor<Timestamp::duration>(*record.timestamp) : no_stamp;
}

/// A digest of a record's key and id, by which later records cancel or replace it.
using Name = std::array<std::uint8_t, 12>;
inline constexpr Name nameless{};

/// All that memory keeps of a schedule that is not due soon.
struct Entry {
  Rank rank{};
  Offset place{};  ///< In the store, once it is there.
  Name name{};
  std::uint32_t size = 0;  ///< The record's footprint.
};

/// What a record of a schedule route's source asks for.
struct Reading {
  Name name{};
  bool cancels = false;  ///< It only withdraws what has that name.
  Timestamp due{};       ///< After the epoch, unless it cancels or has a defect.
  std::string defect{};  ///< Why it cannot be scheduled.
  std::string topic{};   ///< If it names a target of its own.
};

/// One convention for schedules in headers.
struct Dialect {
  std::function<Reading(const Record&)> read{};
  /// The record as its target gets it. Empty if that is as it came.
  std::function<Record(const Record&)> rewrite{};
};

}  // namespace tarry::core
