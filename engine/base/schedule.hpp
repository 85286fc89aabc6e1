#pragma once

#include <array>
#include <cstdint>

#include "engine/base/packed_record.hpp"

// The data by which a schedule route knows a schedule, in memory and in the store.
namespace tarry {

/// Identifies a schedule within its source partition. Schedules fire in the order of these keys.
struct ScheduleKey {
  /// Zero for an unreadable record, so that it sorts first and is dealt with at once.
  Timestamp due{};
  Offset offset{};
  /// The record's timestamp, or `no_timestamp`. It is part of the key because offsets repeat if the source is
  /// deleted and created again.
  Timestamp timestamp{};

  auto operator<=>(const ScheduleKey&) const = default;
};

inline constexpr Timestamp no_timestamp{std::chrono::milliseconds{-1}};

inline Timestamp timestamp_of(std::optional<WallTime> timestamp) {
  return timestamp ? std::chrono::floor<Timestamp::duration>(*timestamp) : no_timestamp;
}
inline Timestamp timestamp_of(const Record& record) { return timestamp_of(record.timestamp); }

/// A hash of a record's key and schedule id. A later record with the same hash cancels or replaces it.
using CancelKey = std::array<std::uint8_t, 12>;
/// For a schedule without a schedule id, which cannot be cancelled.
inline constexpr CancelKey no_cancel_key{};

/// An entry of the schedule index. It is all that stays in memory of a schedule that is not due soon.
struct ScheduleEntry {
  ScheduleKey key{};
  Offset store_offset{};  ///< Where the record is in the store. Valid once it has been written there.
  CancelKey cancel_key{};
  std::uint32_t size = 0;  ///< The record's `memory_footprint`.
};

/// One record to write to the store: either a new schedule, or a tombstone for one that has ended.
struct StoreWrite {
  std::int32_t store_partition;
  PartitionId partition;  ///< Of the source.
  ScheduleKey key;
  CancelKey cancel_key{};
  RecordPtr record{};  ///< Null for a tombstone.
};

}  // namespace tarry
