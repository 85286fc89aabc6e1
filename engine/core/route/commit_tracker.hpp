#pragma once

#include <cstddef>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/assigned_partition.hpp"
#include "engine/core/route/events.hpp"
#include "engine/core/route/route_settings.hpp"

namespace tarry::core {

/// Tracks which partitions need a commit, and decides when the next commit may start. A route has at most one
/// commit in flight, and each commit includes all the partitions that are dirty when it starts.
class CommitTracker {
 public:
  explicit CommitTracker(const RouteSettings& settings);

  /// The partition has made progress, which the next commit must include.
  void mark_dirty(AssignedPartition& partition);
  /// The partition's uncommitted progress will never be committed.
  void discard_progress(AssignedPartition& partition);
  /// Something is waiting for the next commit, so it should not wait for the usual interval.
  void commit_soon() { routine_commit_at_ = {}; }
  /// Changes the usual interval between commits, starting with the next commit.
  void set_interval(Duration interval) { interval_ = interval; }
  void set_rebalancing(bool in_progress) { rebalancing_ = in_progress; }
  /// True once in each `RouteSettings::renewal_interval`, when every partition should be committed again so
  /// that Kafka does not expire its offset.
  bool take_renewal(SteadyTime now);

  /// Moves a dirty partition into the commit that is being built.
  void add_to_commit(AssignedPartition& partition);
  /// The commit is complete, and is in flight from now on.
  void on_commit_started(const Commit& commit, SteadyTime now);
  /// The brokers have stored this checkpoint, so its size is within their limit.
  void on_assigned(const Checkpoint& checkpoint);
  /// When a commit has finished, call this for each of its partitions, and then call `on_commit_finished`. A
  /// commit that was not stored leaves the partition dirty.
  void remove_from_commit(AssignedPartition& partition, CommitOutcome outcome);
  void on_commit_finished(CommitOutcome outcome, SteadyTime now);

  /// Kafka's default, until the brokers refuse a commit's metadata as too large.
  [[nodiscard]] formats::MetadataLimit metadata_limit() const { return metadata_limit_; }
  [[nodiscard]] bool commit_in_flight() const { return commit_in_flight_; }
  [[nodiscard]] bool rebalancing() const { return rebalancing_; }
  /// Whether a commit is needed and allowed. The two times below say when it should start.
  [[nodiscard]] bool wants_commit() const {
    return dirty_partitions_ > 0 && !commit_in_flight_ && !rebalancing_;
  }
  /// The end of the backoff after a commit that was not stored.
  [[nodiscard]] SteadyTime retry_at() const { return retry_at_; }
  [[nodiscard]] SteadyTime last_started_at() const { return last_started_at_; }
  /// The time for the next commit under the usual interval, which `commit_soon` cuts short.
  [[nodiscard]] SteadyTime routine_commit_at() const { return std::max(retry_at_, routine_commit_at_); }

  void check_invariants(const AssignedPartitions& partitions) const;

 private:
  /// Returns false if the limit can go no lower.
  bool lower_metadata_limit();

  bool transactional_;
  Duration retry_backoff_;
  Duration renewal_interval_;
  Duration interval_;

  std::size_t dirty_partitions_ = 0;
  bool commit_in_flight_ = false;
  bool rebalancing_ = false;
  SteadyTime routine_commit_at_{};
  SteadyTime retry_at_{};
  SteadyTime last_started_at_{};
  SteadyTime renew_at_{};
  formats::MetadataLimit metadata_limit_;
  std::size_t largest_metadata_in_flight_ = 0;
  std::size_t largest_metadata_stored_ = 0;
};

}  // namespace tarry::core
