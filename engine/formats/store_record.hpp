#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include "engine/base/schedule.hpp"

// Encodes and decodes the records of the store, the compacted topic that holds a route's pending schedules. A
// store record's key identifies a schedule. Its value holds the cancel key and the original record.
// docs/schedules.md gives the format. The `decode_` functions throw StoreError.
namespace tarry::formats {

/// A store record is Tarry's, but is damaged or has a later version of the format.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The second of those.
class LaterVersionError : public StoreError {
 public:
  using StoreError::StoreError;
};

/// The decoded key of a store record.
struct StoreKey {
  PartitionId partition;  ///< The source partition that the schedule came from.
  ScheduleKey schedule_key;

  bool operator==(const StoreKey&) const = default;
};

/// Returns the record to produce to the store. For a schedule that has ended, that is a tombstone.
Record encode_store_record(const StoreWrite& write);

/// Returns nothing if another program wrote the record.
std::optional<StoreKey> decode_store_key(std::string_view key);
/// Reads only as much of a store record's value as the schedule index needs.
ScheduleEntry decode_store_entry(const ScheduleKey& schedule_key, std::string_view value,
                                 Offset store_offset);
/// Rebuilds the original source record from a store record's value.
Record decode_store_record(const ScheduleKey& schedule_key, std::string_view value);

}  // namespace tarry::formats
