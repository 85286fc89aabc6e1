#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "engine/base/record.hpp"

namespace tarry {

/// Identifies a schedule within its source partition, and orders them as they leave.
struct ScheduleKey {
  Timestamp due{};  ///< Zero if the record's due time is unreadable, so that it is dealt with at once.
  Offset offset{};
  Timestamp timestamp{};  ///< The record's own, or `no_timestamp`. An offset alone recurs in a topic that is
                          ///< made anew.

  auto operator<=>(const ScheduleKey&) const = default;
};

inline constexpr Timestamp no_timestamp{std::chrono::milliseconds{-1}};

inline Timestamp timestamp_of(const Record& record) {
  return record.timestamp ? std::chrono::floor<Timestamp::duration>(*record.timestamp) : no_timestamp;
}

/// A digest of a record's key and id, by which later records cancel or replace it.
using CancelKey = std::array<std::uint8_t, 12>;
inline constexpr CancelKey no_cancel_key{};

/// All that memory keeps of a schedule that is not due soon.
struct ScheduleEntry {
  ScheduleKey schedule_key{};
  Offset store_offset{};  ///< In the store, once it is there.
  CancelKey name{};
  std::uint32_t size = 0;  ///< The record's footprint.
};

/// One record for the store.
struct StoreWrite {
  std::int32_t store_partition;
  PartitionId partition;
  ScheduleKey schedule_key;
  CancelKey name{};
  std::shared_ptr<const Record> record{};  ///< Null for a tombstone.
};

}  // namespace tarry
