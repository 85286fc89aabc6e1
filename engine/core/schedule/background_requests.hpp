#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/schedule/schedule_index.hpp"

// What a SchedulePolicy asks of Kafka, and the answers.
namespace tarry::core {

/// Where one ownership of a source partition keeps its schedules.
struct StoreAssignment {
  PartitionId partition;
  AssignmentId assignment;
  std::int32_t store_partition;
};

/// Read all that was committed to these shelves, and report one Restored for each holding.
struct Restore {
  std::vector<StoreAssignment> store_assignments;
};

struct Restored {
  StoreAssignment store_assignment;
  ScheduleIndex index;
};

/// Fetch these records from the store, and report one Loaded for each.
struct Load {
  StoreAssignment store_assignment;
  std::vector<ScheduleEntry> entries;
};

struct Loaded {
  StoreAssignment store_assignment;
  ScheduleKey schedule_key;
  std::shared_ptr<const Record> record;  ///< Null if the store no longer has it.
};

/// Count the source's partitions, then find where they end, and report one EndOffsetsResult. If the count is
/// `known`, only these ends are needed.
struct ListEndOffsets {
  std::int32_t known;
  std::vector<PartitionId> partitions;
};

struct EndOffsetsResult {
  std::int32_t partitions = 0;  ///< Zero if it failed.
  std::map<PartitionId, Offset> ends{};
};

/// Read every partition of the source from here, instead of what was being read, and keep reporting
/// ScanResult.
struct StartScan {
  std::uint64_t scan_id;
  std::vector<Offset> from;  ///< By partition. Empty to stop.
};

/// A record that cancels or replaces whatever had its name before.
struct FoundCancel {
  CancelKey name;
  PartitionId partition;
  Timestamp timestamp;
  bool cancels;
  std::optional<PartitionId> home;  ///< Of its key, among the present partitions.
};

struct ScanResult {
  std::uint64_t scan_id;
  std::vector<FoundCancel> found_cancels{};
  std::map<PartitionId, Offset> positions{};  ///< Of the partitions that have advanced.
};

using BackgroundRequest = std::variant<Restore, Load, ListEndOffsets, StartScan>;

/// Tell the operator what became of a schedule without any send.
struct ScheduleEvent {
  enum class Kind : std::uint8_t { cancelled, unreadable, missing };

  Kind kind;
  SendId send_id;
  std::string reason{};
};

}  // namespace tarry::core
