#pragma once

#include <span>
#include <variant>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/core/route/background_requests.hpp"

// What the caller tells the RouteStateMachine. The result of a send is in dispatch/send.hpp.
namespace tarry::core {

/// The route owns these partitions from now on, in addition to those that it has.
struct PartitionsAssigned {
  Checkpoints checkpoints;
  /// The target's partition count, read just now. Needed only with `RouteSettings::pins_target_partitions`.
  std::int32_t target_partitions = 0;
};

/// The group wants these partitions back, and waits for them. Several of these events can end in one
/// Unassign.
struct PartitionsRevoked {
  std::vector<PartitionId> partitions;
  /// The consumer has already joined again, so the partitions may have a new owner.
  bool has_rejoined = false;
};

/// Another member may own these partitions already. They are dropped at once, with no commit and no Unassign.
struct PartitionsLost {
  std::vector<PartitionId> partitions;
};

/// A cooperative group has given these partitions to other members before their revocation has ended.
struct PartitionsReassigned {
  std::vector<PartitionId> partitions;
};

/// The consumer has sent another JoinGroup request.
struct JoinStarted {};

/// Whether the consumer is between two generations of its group. A commit at such a time can only fail, and
/// can cost the consumer its assignment.
struct RebalanceStatus {
  bool in_progress;
};

/// The route is stopping. All its partitions go through a revocation, which ends in an Unassign.
struct StopRequested {};

struct RecordFetched {
  PartitionId partition;
  RecordPtr record;
  /// The partition's end offset at the time of the fetch. Needed only with `pins_target_partitions`.
  Offset log_end{};
  /// Offsets before this record that retention deleted before they could be read. Usually empty.
  OffsetRange expired{};
};

/// Every record below `position` has been fetched. A partition can end in offsets that hold no record, such
/// as a transaction marker.
struct PositionAdvanced {
  PartitionId partition;
  Offset position;
  OffsetRange expired{};  ///< As in RecordFetched.
};

/// The partition no longer holds the records that were read from this offset on, as after an unclean
/// election. It may hold others there. Its records are held back until a Seek.
struct LogTruncated {
  PartitionId partition;
  Offset offset;
};

/// The sink has seen that the target topic has this many partitions. The figure may be out of date.
struct TargetPartitionsCounted {
  std::int32_t partitions;
};

/// From now on, new sends may overtake the sends that are in flight.
struct OrderingReset {};

enum class CommitOutcome : std::uint8_t {
  stored,
  failed,    ///< A later commit may succeed.
  deferred,  ///< The commit was not sent, and can be tried again in a few milliseconds.
  metadata_too_large,
  expelled,  ///< The group no longer counts this consumer as a member.
};

/// The reply to a Commit.
struct CommitFinished {
  CommitOutcome outcome;
  std::span<const Offset> store_offsets{};  ///< If stored: the offset of each of its writes to the store.
  /// For a transaction: how many times its writes would fit in their timeout, at the pace at which they were
  /// acknowledged. It is below 1 only if they, or the offsets after them, took too long.
  double headroom = 1;
};

/// The reply to a DescribeSource. The two lists are indexed by partition, and empty if only the count was
/// needed.
struct SourceState {
  std::int32_t partitions = 0;  ///< Zero if the request failed.
  std::vector<Offset> ends{};
  std::vector<Checkpoint> checkpoints{};  ///< A partition that was never committed has one at offset 0.
};

/// The route's command topic has been read to its end. A topic that does not exist counts as empty.
struct CommandsRead {
  std::uint64_t number;  ///< That of the last ReadCommands.
  bool from_start;       ///< Otherwise the commands follow those of the last event.
  std::vector<RecordedCommand> commands{};
};

using Event = std::variant<PartitionsAssigned, PartitionsRevoked, PartitionsLost, PartitionsReassigned,
                           JoinStarted, RebalanceStatus, StopRequested, RecordFetched, PositionAdvanced,
                           LogTruncated, TargetPartitionsCounted, OrderingReset, CommitFinished, SourceState,
                           Restored, Loaded, EndOffsetsResult, ScanResult, CommandsRead>;

}  // namespace tarry::core
