#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "engine/core/checkpoint.hpp"
#include "engine/core/record.hpp"

namespace tarry::core {

/// Give the record to the sink, and report exactly one `acknowledged` or `failed` for the ticket.
/// The sink must keep the order of these, and must not let a record overtake one that fails.
struct Send {
  Ticket ticket;
  std::shared_ptr<const Record> record;
  std::optional<std::int32_t> partitions{};  ///< Place it as if the target had only this many.
};

/// Make the sink stop retrying, and fail every send that its target has not accepted.
struct Recall {};

/// Commit these, and report one `commit_finished`.
struct Commit {
  std::map<PartitionId, Checkpoint> checkpoints;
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
struct Release {
  bool clean;  ///< False if some forwarded records may be uncommitted, so that the next owner repeats them.
};

using Action = std::variant<Send, Recall, Commit, Pause, Resume, Release>;

}  // namespace tarry::core
