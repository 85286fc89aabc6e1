#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "engine/base/checkpoint.hpp"
#include "engine/core/dispatch/send.hpp"
#include "engine/core/route/background_requests.hpp"
#include "engine/formats/commit_metadata.hpp"

// What the RouteStateMachine tells its caller to do. Each comment states the caller's duty.
namespace tarry::core {

/// Make the sinks stop retrying. They must still report a result for every send, accepted or not.
struct CancelSends {
  bool only_dead_letters = false;
};

/// Commit these checkpoints, and report one CommitFinished.
///
/// On an exactly-once route, the checkpoints count the sends since the last commit as finished. The commit
/// and those sends must therefore be one transaction, and their results must be reported before
/// CommitFinished.
struct Commit {
  std::map<PartitionId, Checkpoint> checkpoints;
  std::vector<StoreWrite> writes{};  ///< These must be written in the same transaction as the checkpoints.
  formats::MetadataLimit metadata_limit{};
  SteadyTime write_by = SteadyTime::max();  ///< If the writes take longer, the transaction must be aborted.
};

/// Stop fetching the partition, before any further record is reported.
struct Pause {
  PartitionId partition;
};

/// Fetch the paused partition again, from where it stopped.
struct Resume {
  PartitionId partition;
};

/// The reply to LogTruncated. Fetch the partition from this offset, before any further record is reported.
struct Seek {
  PartitionId partition;
  Offset offset;
};

/// The revocation is over. Unassign the revoked partitions, and lift any pause on them.
struct Unassign {
  bool clean;  ///< False if delivered records may be uncommitted, so that the next owner will repeat them.
};

/// Count the source's partitions, and report one SourceState.
struct DescribeSource {
  /// If the source has this many partitions, the count is enough. Otherwise also read every partition's end
  /// offset and checkpoint.
  std::int32_t expected_count;
  bool urgent;  ///< Records are waiting for the answer, or soon will be.
};

/// Warn the operator that a record is not in the partition where the route's partitioner puts its key.
struct MisplacedRecord {
  SendId send_id;
  RecordPtr record;
  std::int32_t partitions;     ///< The source's partition count.
  std::uint64_t total_so_far;  ///< How many misplaced records the route has noticed.
};

/// Log and count something that happened to a schedule, other than a send.
struct ScheduleEvent {
  enum class Kind : std::uint8_t { cancelled, unreadable, missing_from_store, skipped, unmatched_cancel };

  Kind kind;
  SendId send_id;
  std::string reason{};
};

/// Read the command topic from its start, and report a CommandsRead. Then report another for each new
/// command.
struct ReadCommands {
  std::uint64_t number;
};

/// Log what has become of an operator's command.
struct CommandEvent {
  enum class Kind : std::uint8_t { received, took_effect, lacks_dead_letter_topic };

  Kind kind;
  RouteCommand command;
};

using Action = std::variant<Send, CancelSends, Commit, Pause, Resume, Seek, Unassign, DescribeSource,
                            MisplacedRecord, BackgroundRequest, ScheduleEvent, ReadCommands, CommandEvent>;

}  // namespace tarry::core
