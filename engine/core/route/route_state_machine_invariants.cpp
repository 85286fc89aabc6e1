// The invariants that are too costly for production. They are checked after each event if ProbeHooks asks for
// it.

#include "engine/base/assert.hpp"
#include "engine/core/route/route_state_machine.hpp"

namespace tarry::core {
namespace {

// Visiting every record after every event would take quadratic time in a backlog. So the full check follows
// every event only up to this many records. Each further record adds one event between two full checks.
constexpr std::size_t records_checked_after_every_event = 32;
// The same goes for partitions.
constexpr std::size_t partitions_checked_after_every_event = 16;

}  // namespace

void RouteStateMachine::check_invariants() {
  TARRY_ASSERT(transactional() || transaction_.empty());
  ++events_since_full_check_;
  if (++events_since_partition_check_ + partitions_checked_after_every_event <= partitions_.size()) return;
  events_since_partition_check_ = 0;
  commits_.check_invariants(partitions_);
  for (const auto& [id, partition] : partitions_) {
    TARRY_ASSERT(revocation_ || !partition.is_revoking());
    // A queue that waits for a commit would wait for ever if none were coming.
    TARRY_ASSERT(partition.queues_awaiting_commit.empty() || partition.commit != CommitState::clean ||
                 partition.is_revoking());
  }

  if (events_since_full_check_ + records_checked_after_every_event <= records_at_full_check_) return;
  events_since_full_check_ = 0;
  records_at_full_check_ = policy_->check_invariants();
  dispatcher_.check_invariants();
  for (const auto& [id, partition] : partitions_) {
    TARRY_ASSERT(dispatcher_.count_records(partition.key) == policy_->status(id).dispatched_records);
  }
}

}  // namespace tarry::core
