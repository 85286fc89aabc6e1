#pragma once

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "engine/core/schedule/schedule_index.hpp"

// The requests to Kafka that a schedule route makes, and their replies. The requests can block, so the caller
// runs them on worker threads and reports each reply as an Event.
namespace tarry::core {

/// Links one assignment of a source partition to the store partition that holds its schedules.
struct StoreAssignment {
  PartitionId partition;
  AssignmentId assignment;
  std::int32_t store_partition;
};

/// Read everything that is committed in these store partitions. The reply is one Restored for each element.
struct Restore {
  std::vector<StoreAssignment> store_assignments;
};

struct Restored {
  StoreAssignment store_assignment;
  ScheduleIndex index;
};

/// Read the records of these schedules from the store. The reply is one Loaded for each entry.
struct Load {
  StoreAssignment store_assignment;
  std::vector<ScheduleEntry> entries;
};

struct Loaded {
  StoreAssignment store_assignment;
  ScheduleKey key;
  RecordPtr record;  ///< Null if the store no longer has the record.
};

/// Count the source's partitions, and then ask for their end offsets. The reply is one EndOffsetsResult.
struct ListEndOffsets {
  /// If the source has this many partitions, only the end offsets of `partitions` are needed. Otherwise all
  /// are.
  std::int32_t expected_count;
  std::vector<PartitionId> partitions;
};

struct EndOffsetsResult {
  std::int32_t partitions = 0;           ///< The source's partition count, or zero if the request failed.
  std::map<PartitionId, Offset> ends{};  ///< Without the partitions whose leaders did not answer.
};

/// Start a cancel scan, in place of any earlier one. The replies are ScanResults, until the next StartScan.
struct StartScan {
  std::uint64_t scan_id;
  std::vector<Offset> from;  ///< The first offset to read in each partition. An empty list stops the scan.
};

/// Stop reading for the cancel scan, or go on. A StartScan also ends a pause.
struct PauseScan {
  bool paused;
};

/// A record with a schedule id that the cancel scan has read. It ends any earlier schedule with its cancel
/// key.
struct FoundCancel {
  CancelKey cancel_key;
  PartitionId partition;
  Timestamp timestamp;
  bool is_cancel;  ///< False for a replacement.
  std::optional<PartitionId>
      home;  ///< Where its key belongs under the current partition count, if that is known.
};

struct ScanResult {
  std::uint64_t scan_id;
  std::vector<FoundCancel> found_cancels{};
  std::map<PartitionId, Offset> positions{};  ///< The next offset to read, in each partition that advanced.
};

using BackgroundRequest = std::variant<Restore, Load, ListEndOffsets, StartScan, PauseScan>;

}  // namespace tarry::core
