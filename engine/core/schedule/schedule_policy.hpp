#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/core/route/route_state_machine.hpp"
#include "engine/core/schedule/cancel_scan.hpp"
#include "engine/core/schedule/end_offset_timer.hpp"
#include "engine/core/schedule/partition_schedules.hpp"
#include "engine/formats/schedule_headers.hpp"

namespace tarry::core {

/// Conducts a route whose records each have their own due time. docs/schedules.md has the whole argument.
///
/// The source is read to its end, and each commit moves what is pending into the store in the same
/// transaction. So the committed offset and the store together are always the whole truth. A record fires
/// only once all that was written until just before its due time has been read, since that may hold its
/// cancel.
class SchedulePolicy final : public RouteStateMachine {
 public:
  /// Of the policy's fence, only `settle` and `recount_interval` apply.
  SchedulePolicy(const RouteSettings& policy, formats::HeaderFormat header_format, Duration grace);

  void restored(Restored restored, Now now);
  void loaded(Loaded loaded);
  void sounded(const EndOffsetsResult& sounding, Now now);
  void scan_result(const ScanResult& scan_result);

  /// The checkpoint must name a shelf.
  void assigned(PartitionId id, const std::optional<Checkpoint>& start) override;
  void fetched(PartitionId id, Record record, Offset log_end, Now now) override;
  std::optional<Offset> rewound(PartitionId id, Offset to) override;
  void caught_up(PartitionId id, Offset end) override;
  [[nodiscard]] bool takes_records(Now now) const override {
    return !full_since_ || now.steady >= *full_since_ + longest_hold;
  }
  [[nodiscard]] std::vector<PartitionStatus> standing() const override;

 private:
  struct Partition {
    AssignedPartition* assigned;
    StoreAssignment store_assignment;
    Checkpoint stored;  ///< As the last commit that succeeded left it.
    Checkpoint offered{};
    Offset unread{};
    PartitionSchedules shard{};
    std::vector<Record> early{};  ///< Fetched before it was restored.
    std::size_t early_bytes = 0;
    std::size_t counted_debt = 0;  ///< Its part of `debt_`.
    CatchUpTracker<Offset> pursuit{};
    bool sounding = false;  ///< The one under way began after it was assigned.
    std::uint64_t marked_on_scan_id = 0;

    [[nodiscard]] bool active() const { return assigned->ready && !assigned->leaving; }
    [[nodiscard]] std::size_t debt() const {
      return shard.debts().record_bytes() + shard.debts().tombstone_bytes();
    }
  };

  void advance(Now now) override;
  bool lets_pass(AssignedPartition& assigned, Offset offset) override;
  [[nodiscard]] bool holds_sends() const override;
  void prepare(AssignedPartition& assigned, Send& send) override;
  WallTime conclude(AssignedPartition& assigned, Offset offset, Disposition disposition, Now now) override;
  bool describe(AssignedPartition& assigned, Commit& commit, Now now) override;
  void committed(AssignedPartition& assigned, bool stored, std::span<const Offset> store_offsets) override;
  void commit_ended(bool stored) override;
  std::optional<Action> next_background_request(Now now) override;
  [[nodiscard]] std::optional<Duration> time_to_background_request(Now now) const override;
  void forgotten(PartitionId id) override;

  Partition* staying(PartitionId id);
  Partition* holder_of(const StoreAssignment& store_assignment);
  void admit(Partition& partition, Record record, Now now);
  void apply(Partition& partition, const FoundCancel& found_cancel);
  void cancel(Partition& partition, const ScheduleKey& schedule_key);
  void tend(Partition& partition, Now now);
  void regulate(Partition& partition, Now now);
  void fire_due(Partition& partition, Now now);
  void fire(Partition& partition, PartitionSchedules::Held held, Now now);
  void readmit(Partition& partition, PartitionSchedules::Held held, const formats::ScheduleRequest& reading,
               Now now);
  void keep_watch(Now now);

  // A quarter of each share is left for the copies that a commit's writes are.
  [[nodiscard]] std::size_t held_budget() const { return share() / 2; }
  [[nodiscard]] std::size_t debt_budget() const { return std::max<std::size_t>(share() / 4, 1); }
  [[nodiscard]] std::size_t write_room() const {
    return write_limit_ / (write_limit_ == policy().hold_bytes ? 1 : partitions_.size());
  }

  formats::HeaderFormat header_format_;
  std::map<PartitionId, Partition> partitions_;
  Restore unrestored_;
  EndOffsetTimer cadence_;
  CancelScan watch_;
  bool stirred_ = false;  ///< Every partition must be tended.
  std::optional<WallTime> tend_at_;
  std::size_t debt_ = 0;  ///< The partitions pool their budgets for it.
  std::optional<SteadyTime> full_since_;

  std::int64_t serial_ = 0;
  std::size_t write_limit_;    ///< A commit that failed may have been too large for its time limit.
  bool sent_ = false;          ///< In the transaction at hand.
  bool writes_first_ = false;  ///< The sends may be what fails, and should not hold up the intake.
};

}  // namespace tarry::core
