#include "engine/core/route/commit_tracker.hpp"

#include <bit>
#include <utility>

#include "engine/base/assert.hpp"
#include "engine/base/probe.hpp"

namespace tarry::core {
namespace {

constexpr Duration short_backoff = std::chrono::milliseconds{5};

}  // namespace

// A transactional sink has its own backoff. Waiting here as well would only let one poison record delay the
// other records for longer.
CommitTracker::CommitTracker(const RouteSettings& settings)
    : transactional_{settings.dispatch.transactional},
      retry_backoff_{transactional_ ? short_backoff : settings.commit_interval},
      renewal_interval_{settings.renewal_interval},
      interval_{settings.commit_interval} {}

void CommitTracker::mark_dirty(AssignedPartition& partition) {
  if (partition.state == PartitionState::restoring) return;
  // With transactions, every delivered record is committed already. The group may go on without waiting for
  // this revocation, and a late commit would then undo the next owner's.
  if (transactional_ && partition.is_revoking()) return;
  count_probe(Probe::commit_held_for_join, rebalancing_);
  if (partition.is_dirty()) return;
  partition.commit = partition.has_commit_in_flight() ? CommitState::in_flight_and_dirty : CommitState::dirty;
  ++dirty_partitions_;
}

void CommitTracker::discard_progress(AssignedPartition& partition) {
  if (!partition.is_dirty()) return;
  partition.commit = partition.has_commit_in_flight() ? CommitState::in_flight : CommitState::clean;
  TARRY_ASSERT(dirty_partitions_ > 0);
  --dirty_partitions_;
}

// The renewal has no deadline in `time_to_next_action`, because the caller never sleeps for long.
bool CommitTracker::take_renewal(SteadyTime now) {
  if (now < renew_at_) return false;
  const bool is_first_call = std::exchange(renew_at_, now + renewal_interval_) == SteadyTime{};
  return !is_first_call;
}

void CommitTracker::add_to_commit(AssignedPartition& partition) {
  TARRY_ASSERT(partition.commit == CommitState::dirty);
  partition.commit = CommitState::in_flight;
  --dirty_partitions_;
}

void CommitTracker::on_assigned(const Checkpoint& checkpoint) {
  largest_metadata_stored_ = std::max(largest_metadata_stored_, formats::encode_metadata(checkpoint).size());
}

void CommitTracker::on_commit_started(const Commit& commit, SteadyTime now) {
  TARRY_ASSERT(!commit_in_flight_);
  largest_metadata_in_flight_ = 0;
  for (const auto& [id, checkpoint] : commit.checkpoints) {
    const std::size_t size = formats::encode_metadata(checkpoint, metadata_limit_).size();
    largest_metadata_in_flight_ = std::max(largest_metadata_in_flight_, size);
  }
  commit_in_flight_ = true;
  last_started_at_ = now;
  const bool left_progress_out = dirty_partitions_ > 0;
  routine_commit_at_ = left_progress_out ? now : now + interval_;
}

void CommitTracker::remove_from_commit(AssignedPartition& partition, CommitOutcome outcome) {
  TARRY_ASSERT(partition.has_commit_in_flight());
  partition.commit = partition.is_dirty() ? CommitState::dirty : CommitState::clean;
  if (outcome != CommitOutcome::stored) mark_dirty(partition);
}

void CommitTracker::on_commit_finished(CommitOutcome outcome, SteadyTime now) {
  TARRY_ASSERT(commit_in_flight_);
  commit_in_flight_ = false;
  count_probe(Probe::commit_refused, outcome == CommitOutcome::failed || outcome == CommitOutcome::expelled);
  if (outcome == CommitOutcome::stored) {
    largest_metadata_stored_ = std::max(largest_metadata_stored_, largest_metadata_in_flight_);
    return;
  }
  const bool can_succeed_at_once = outcome == CommitOutcome::deferred ||
                                   (outcome == CommitOutcome::metadata_too_large && lower_metadata_limit());
  routine_commit_at_ = retry_at_ = now + (can_succeed_at_once ? short_backoff : retry_backoff_);
}

// The limit stays above what has been stored, or finished records would fall out of the metadata.
bool CommitTracker::lower_metadata_limit() {
  const std::size_t refused =
      std::min(std::max<std::size_t>(largest_metadata_in_flight_, 1), metadata_limit_.bytes);
  const std::size_t stored = largest_metadata_stored_ < refused ? largest_metadata_stored_ : 0;
  const std::size_t bytes = std::max({std::bit_floor(refused - 1), stored, formats::MetadataLimit::smallest});
  return std::exchange(metadata_limit_.bytes, bytes) != bytes;
}

void CommitTracker::check_invariants(const AssignedPartitions& partitions) const {
  std::size_t dirty = 0;
  for (const auto& [id, partition] : partitions) {
    if (partition.is_dirty()) ++dirty;
    TARRY_ASSERT(commit_in_flight_ || !partition.has_commit_in_flight());
    TARRY_ASSERT(partition.state != PartitionState::restoring || partition.commit == CommitState::clean);
  }
  TARRY_ASSERT(dirty == dirty_partitions_);
}

}  // namespace tarry::core
