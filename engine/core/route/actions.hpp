#pragma once

#include <map>
#include <optional>
#include <variant>

#include "engine/base/checkpoint.hpp"
#include "engine/core/dispatch/send.hpp"
#include "engine/core/schedule/background_requests.hpp"

namespace tarry::core {

/// Make the sinks stop retrying, and return every send that its target has not accepted.
struct CancelSends {};

/// Commit these, and report one `commit_finished`. On a transactional route they count the sends since the
/// last commit as finished, so all must happen or none, and the results of those sends come first.
struct Commit {
  std::map<PartitionId, Checkpoint> checkpoints;
  std::vector<StoreWrite> writes{};  ///< To the store. These too must all happen with it, or none.
};

enum class CommitOutcome : std::uint8_t {
  stored,
  failed,    ///< Worth another try.
  deferred,  ///< For a few milliseconds.
  expelled,  ///< The group no longer counts us a member.
};

/// Stop fetching the partition, before the next record is read.
struct Pause {
  PartitionId partition;
};

/// Fetch the paused partition again, from where it stopped.
struct Resume {
  PartitionId partition;
};

/// The hand-over is done: let go of the revoked partitions, and of any pause on them.
struct Unassign {
  bool clean;  ///< False if some forwarded records may be uncommitted, so that the next owner repeats them.
};

/// Count the source's partitions, and report one `surveyed`. Unless there are `settled`, also find where
/// each ends and what is committed for it.
struct DescribeSource {
  std::int32_t settled;
  bool urgent;  ///< Records are waiting for it, or soon will be.
};

/// Tell the operator that this record is not where the route's partitioner puts its key.
struct MisplacedRecord {
  SendId send_id;
  std::shared_ptr<const Record> record;
  std::int32_t partitions;
  std::uint64_t so_far;
};

using Action = std::variant<Send, CancelSends, Commit, Pause, Resume, Unassign, DescribeSource,
                            MisplacedRecord, BackgroundRequest, ScheduleEvent>;

}  // namespace tarry::core
