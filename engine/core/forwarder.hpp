#pragma once

#include <algorithm>

#include "engine/core/backlog.hpp"
#include "engine/core/conductor.hpp"
#include "engine/core/placement.hpp"

namespace tarry::core {

/// Conducts a route with one delay for all its records. They wait in the source, and only the head of each
/// partition is held.
class Forwarder final : public Conductor {
 public:
  explicit Forwarder(const Policy& policy) : Conductor{policy}, fence_{policy.fence} {}

  /// With `pins_placement`, this must be fresh at each `assigned`, and may lag otherwise.
  void target_has(std::int32_t partitions) { target_partitions_ = std::max(target_partitions_, partitions); }
  void surveyed(Census census, Now now);

  void assigned(PartitionId id, const std::optional<Checkpoint>& start) override;
  void fetched(PartitionId id, Record record, Offset log_end, Now now) override;
  std::optional<Offset> rewound(PartitionId id, Offset to) override;
  void caught_up(PartitionId id, Offset end) override;
  [[nodiscard]] bool takes_records(Now now) const override {
    return !brimming_ || now.steady >= brimming_->until;
  }
  [[nodiscard]] std::vector<Standing> standing() const override;

 private:
  struct Partition {
    Tenure* tenure;
    Backlog backlog;
    Placement placement;
    Offset reach{};  ///< Records from here on wait for room in the commit metadata.
  };

  /// A partition whose share is full of records that are on their way, so that it will soon have room.
  struct Brimming {
    PartitionId id;
    SteadyTime until;
  };

  bool lets_pass(Tenure& tenure, Offset offset) override;
  void prepare(Tenure& tenure, Send& send) override;
  WallTime conclude(Tenure& tenure, Offset offset, Fate fate, Now now) override;
  bool describe(Tenure& tenure, Commit& commit, Now now) override;
  void committed(Tenure& tenure, bool stored, std::span<const Offset> places) override;
  [[nodiscard]] Duration commit_gap() const override;
  std::optional<Action> next_errand(Now now) override;
  [[nodiscard]] std::optional<Duration> time_to_errand(Now now) const override;
  void forgotten(PartitionId id) override;

  void stop_intake(Partition& partition, WallTime newest_due, Now now);
  bool drains_in_bulk(const Partition& partition);
  void consider_refill(Partition& partition, Now now);
  void extend_reach(Partition& partition);
  void note_for_fence(Tenure& tenure);

  std::map<PartitionId, Partition> partitions_;
  Fence fence_;
  std::size_t held_bytes_ = 0;
  std::optional<Brimming> brimming_;
  std::int32_t target_partitions_ = 1;
};

}  // namespace tarry::core
