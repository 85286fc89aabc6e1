#pragma once

#include <algorithm>

#include "engine/core/delay/partition_buffer.hpp"
#include "engine/core/delay/target_partition_counts.hpp"
#include "engine/core/route/route_state_machine.hpp"

namespace tarry::core {

/// Conducts a route with one delay for all its records. They wait in the source, and only the head of each
/// partition is held.
class FixedDelayPolicy final : public RouteStateMachine {
 public:
  explicit FixedDelayPolicy(const RouteSettings& policy) : RouteStateMachine{policy}, fence_{policy.fence} {}

  /// With `pins_target_partitions`, this must be fresh at each `assigned`, and may lag otherwise.
  void target_has(std::int32_t partitions) { target_partitions_ = std::max(target_partitions_, partitions); }
  void surveyed(SourceState source_state, Now now);

  void assigned(PartitionId id, const std::optional<Checkpoint>& start) override;
  void fetched(PartitionId id, Record record, Offset log_end, Now now) override;
  std::optional<Offset> rewound(PartitionId id, Offset to) override;
  void caught_up(PartitionId id, Offset end) override;
  [[nodiscard]] bool takes_records(Now now) const override {
    return !brimming_ || now.steady >= brimming_->until;
  }
  [[nodiscard]] std::vector<PartitionStatus> standing() const override;

 private:
  struct Partition {
    AssignedPartition* assigned;
    PartitionBuffer backlog;
    TargetPartitionCounts placement;
    Offset reach{};  ///< Records from here on wait for room in the commit metadata.
  };

  /// A partition whose share is full of records that are on their way, so that it will soon have room.
  struct Brimming {
    PartitionId id;
    SteadyTime until;
  };

  bool lets_pass(AssignedPartition& assigned, Offset offset) override;
  void prepare(AssignedPartition& assigned, Send& send) override;
  WallTime conclude(AssignedPartition& assigned, Offset offset, Disposition disposition, Now now) override;
  bool describe(AssignedPartition& assigned, Commit& commit, Now now) override;
  void committed(AssignedPartition& assigned, bool stored, std::span<const Offset> store_offsets) override;
  [[nodiscard]] Duration commit_gap() const override;
  std::optional<Action> next_background_request(Now now) override;
  [[nodiscard]] std::optional<Duration> time_to_background_request(Now now) const override;
  void forgotten(PartitionId id) override;

  void stop_intake(Partition& partition, WallTime newest_due, Now now);
  bool drains_in_bulk(const Partition& partition);
  void consider_refill(Partition& partition, Now now);
  void extend_reach(Partition& partition);
  void note_for_fence(AssignedPartition& assigned);

  std::map<PartitionId, Partition> partitions_;
  ExpansionGate fence_;
  std::size_t held_bytes_ = 0;
  std::optional<Brimming> brimming_;
  std::int32_t target_partitions_ = 1;
};

}  // namespace tarry::core
