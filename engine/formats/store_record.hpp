#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include "engine/base/schedule.hpp"

// The records of a store. docs/schedules.md has the format.
namespace tarry::formats {

/// A record is Tarry's, but damaged or of a later version. To go on without it could lose a schedule.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct StoreKey {
  PartitionId partition;
  ScheduleKey schedule_key;

  bool operator==(const StoreKey&) const = default;
};

Record encode(const StoreWrite& write);

/// Nothing if it is another program's. All three throw StoreError.
std::optional<StoreKey> decode_key(std::string_view key);
ScheduleEntry decode_entry(const ScheduleKey& schedule_key, std::string_view value, Offset place);
Record decode_record(const ScheduleKey& schedule_key, std::string_view value);

}  // namespace tarry::formats
