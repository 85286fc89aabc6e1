#pragma once

#include <optional>

#include "engine/core/delay/expansion_gate.hpp"
#include "engine/core/delay/partition_buffer.hpp"
#include "engine/core/delay/read_times.hpp"
#include "engine/core/delay/target_partition_counts.hpp"
#include "engine/core/route/delay_policy.hpp"
#include "engine/core/route/policy_context.hpp"

namespace tarry::core {

/// The delay policy of a route on which every record is due a fixed time after its timestamp.
///
/// Records wait in the source topic. Only the oldest unfinished records of each partition are in memory, and
/// the partition is paused while they fill its budget.
class FixedDelayPolicy final : public DelayPolicy {
 public:
  explicit FixedDelayPolicy(const PolicyContext& route) : route_{route}, gate_{route.settings().expansion} {}

  void add_partition(AssignedPartition& assigned, const std::optional<Checkpoint>& checkpoint) override;
  void remove_partition(PartitionId id) override;
  void handle(Event& event, Now now) override;

  bool can_send(const SendId& send_id) override;
  void prepare_send(Send& send) override;
  WallTime on_send_result(const SendId& send_id, Disposition disposition, Now now) override;

  bool fill_commit(PartitionId id, Commit& commit, Now now) override;
  void on_commit_result(const CommitFinished& result, std::span<const PartitionId> partitions) override;

  std::optional<Action> next_request(Now now) override;
  [[nodiscard]] std::optional<Duration> time_to_next_work(Now now) const override;

  [[nodiscard]] PartitionStatus status(PartitionId id) const override;
  [[nodiscard]] std::size_t check_invariants() const override;

 private:
  struct Partition {
    AssignedPartition* assigned;
    PartitionBuffer buffer;
    TargetPartitionCounts target_counts;
    ReadTimes read_times;
    /// The buffer's send limit as last applied. Records from here on wait for room in the commit metadata.
    Offset send_limit{};
    Offset committed_offset{};   ///< Of the last commit that was stored during this assignment.
    Offset committing_offset{};  ///< Of the last commit that started.
    std::optional<ExpansionProgress> committing_expansion{};  ///< The same.
    SteadyTime non_empty_since{};  ///< When a record last came into the empty buffer.
    /// Until then the buffer counts as draining, because its oldest record was finished a moment before.
    SteadyTime draining_until{};
  };

  void on_fetched(RecordFetched& fetched, Now now);
  void set_due_time(Partition& partition, PartitionBuffer::Entry& entry, WallTime now);
  void on_position_advanced(const PositionAdvanced& advanced);
  void on_source_state(SourceState state, Now now);
  void on_buffer_full(Partition& partition, WallTime newest_due, Now now);
  [[nodiscard]] bool is_unhindered(const Partition& partition, Now now) const;
  [[nodiscard]] bool has_memory_to_lend() const;
  [[nodiscard]] bool is_worth_a_poll_backoff(const Partition& partition) const;
  [[nodiscard]] bool seems_stuck(const Partition& partition, Now now) const;
  void end_poll_backoff();
  void resume_if_drained(Partition& partition, Now now);
  void apply_send_limit(Partition& partition);
  void publish_expansion_progress(AssignedPartition& assigned);

  PolicyContext route_;
  PartitionMap<Partition> partitions_;
  ExpansionGate gate_;
  std::size_t buffered_bytes_ = 0;
  std::optional<PartitionId>
      poll_backoff_for_;  ///< The partition whose full buffer started the poll backoff.
  /// A poll backoff has timed out. Until this time, only a buffer that is seen to drain may start another.
  SteadyTime target_is_slow_until_{};
  std::int32_t target_partitions_ = 1;
};

}  // namespace tarry::core
