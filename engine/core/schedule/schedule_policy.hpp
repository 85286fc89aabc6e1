#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/core/delay/target_partition_counts.hpp"
#include "engine/core/dispatch/work_limit.hpp"
#include "engine/core/route/delay_policy.hpp"
#include "engine/core/route/policy_context.hpp"
#include "engine/core/schedule/cancel_scan.hpp"
#include "engine/core/schedule/end_offset_timer.hpp"
#include "engine/core/schedule/partition_schedules.hpp"
#include "engine/formats/schedule_headers.hpp"

namespace tarry::core {

/// The delay policy of a route on which each record has its own due time.
///
/// The policy reads the source to its end. Each commit writes the new schedules to the store, in the same
/// transaction as the offset. So every pending schedule is either in the store or after the committed offset.
/// A schedule fires only when everything that was written until just before its due time has been read,
/// because its cancel could be among those records. docs/schedules.md gives the full argument.
class SchedulePolicy final : public DelayPolicy {
 public:
  SchedulePolicy(const PolicyContext& route, const ScheduleSettings& settings);

  /// The checkpoint must name a store partition. See `assign_store_partitions`.
  void add_partition(AssignedPartition& assigned, const std::optional<Checkpoint>& checkpoint) override;
  void remove_partition(PartitionId id) override;
  void handle(Event& event, Now now) override;

  bool can_send(const SendId& send_id) override;
  void prepare_send(Send& send) override;
  WallTime on_send_result(const SendId& send_id, Disposition disposition, Now now) override;

  bool fill_commit(PartitionId id, Commit& commit, Now now) override;
  void on_commit_result(const CommitFinished& result, std::span<const PartitionId> partitions) override;
  [[nodiscard]] bool needs_commit_without_sends() const override;

  void on_command(const RouteCommand& command, Now now) override;
  [[nodiscard]] bool stores(PartitionId id, const ScheduleKey& key) const override;

  void advance(Now now) override;
  std::optional<Action> next_request(Now now) override;
  [[nodiscard]] std::optional<Duration> time_to_next_work(Now now) const override;

  [[nodiscard]] PartitionStatus status(PartitionId id) const override;
  [[nodiscard]] std::size_t check_invariants() const override;

 private:
  struct Partition {
    AssignedPartition* assigned;
    StoreAssignment store_assignment;
    Checkpoint committed;     ///< Of the last commit that was stored.
    Checkpoint committing{};  ///< Of the last commit that started.
    Offset next_to_fetch{};
    /// Every count applies from offset 0, and so replaces the one before. See `adopt_target_count`.
    TargetPartitionCounts target_counts;
    /// The send in flight, if any, to a topic that a record names. No count is pinned for such a topic.
    std::optional<Offset> unpinned_send{};
    bool was_truncated = false;  ///< Only then can the committed offset go backwards.
    PartitionSchedules schedules{};
    std::vector<RecordPtr> fetched_while_restoring{};
    std::size_t bytes_fetched_while_restoring = 0;
    std::size_t counted_write_bytes = 0;  ///< This partition's part of `pending_write_bytes_`.
    CatchUpTracker<Offset> catch_up{};
    bool in_end_offsets_request = false;  ///< The request in flight began after the partition was assigned.
    std::uint64_t pre_expansion_scan_id = 0;  ///< The scan for which `set_pre_expansion_end` was last called.
    std::multimap<ScheduleKey, RouteCommand> commands{};  ///< By the schedule that they name.
  };

  // schedule_policy.cpp: taking in records and replies.
  Partition* find_unless_revoking(PartitionId id);
  Partition* find_owner(const StoreAssignment& store_assignment);
  void on_fetched(RecordFetched& fetched, Now now);
  void on_position_advanced(const PositionAdvanced& advanced);
  void on_log_truncated(const LogTruncated& truncated);
  void on_restored(Restored& restored, Now now);
  void on_loaded(Loaded& loaded);
  void on_end_offsets(const EndOffsetsResult& result, Now now);
  void add_record(Partition& partition, RecordPtr packed, Now now);

  // schedule_policy_cancels.cpp: finding cancels, and ending their schedules.
  void on_scan_result(const ScanResult& result, Now now);
  void apply_found_cancel(Partition& partition, const FoundCancel& found, Now now);
  void cancel(Partition& partition, const ScheduleKey& key, Now now);
  /// Ends a cancelled schedule that is sending. Returns false if it is in flight.
  bool withdraw(Partition& partition, Offset offset);
  void recall_cancelled_sends(Now now);
  void advance_cancel_scan(Now now);
  [[nodiscard]] bool has_outdated_scan_offsets(const Partition& partition) const;

  // schedule_policy_commands.cpp: an operator's commands.
  void apply_commands(Partition& partition, const ScheduleKey& key, Now now);
  void apply(Partition& partition, const RouteCommand& command, Now now);
  void report_cancelled(const Partition& partition, const ScheduleKey& key);
  void fire_expedited_schedules(Partition& partition, Now now);
  [[nodiscard]] static bool is_skipped(const Partition& partition, const ScheduleKey& key);

  // schedule_policy_firing.cpp: the work that time brings.
  void advance_partition(Partition& partition, Now now);
  void limit_memory(Partition& partition, Now now);
  /// Whether everything has been read that could cancel the schedule, if it were due at that time.
  [[nodiscard]] bool has_read_cancels(const Partition& partition, const ScheduleEntry& entry, WallTime due,
                                      Now now) const;
  void fire_due_schedules(Partition& partition, Now now);
  void fire(Partition& partition, PartitionSchedules::LoadedSchedule schedule, Now now);
  void reschedule(Partition& partition, PartitionSchedules::LoadedSchedule schedule,
                  const formats::ScheduleRequest& request, Now now);
  void adopt_target_count(Partition& partition, Now now);

  // Half of a partition's budget is for loaded records, and a quarter for pending store writes. A commit
  // copies the records that it writes to the store, and the last quarter is reserved for those copies.
  [[nodiscard]] std::size_t loaded_budget() const { return route_.partition_budget() / 2; }
  [[nodiscard]] std::size_t write_budget() const {
    return std::max<std::size_t>(route_.partition_budget() / 4, 1);
  }

  // schedule_policy_commits.cpp: keeping the store in step with sends and commits.
  [[nodiscard]] std::size_t max_write_bytes_per_partition() const {
    return commit_size_limit_.value() / (commit_size_limit_.is_reduced() ? partitions_.size() : 1);
  }

  PolicyContext route_;
  formats::HeaderFormat header_format_;
  std::map<PartitionId, Partition> partitions_;
  Restore next_restore_;
  EndOffsetTimer end_offset_timer_;
  CancelScan cancel_scan_;
  std::int32_t target_partitions_ = 0;  ///< The largest count seen, or 0 if none is pinned.
  bool needs_advance_ = false;          ///< Something has changed that may give any partition work.
  std::optional<WallTime> advance_at_;
  std::optional<SteadyTime>
      recall_at_;  ///< When cancelled schedules that are still in flight are called back.
  std::size_t pending_write_bytes_ = 0;  ///< Of all partitions, which pool their `write_budget`.

  std::int64_t last_commit_serial_ = 0;
  /// The bytes of new schedules in one commit. It shrinks after a failed commit, which may have been too
  /// large for its timeout.
  WorkLimit commit_size_limit_;
  std::size_t committing_bytes_ = 0;
  bool transaction_has_sends_ = false;
  /// The last transaction failed, perhaps because of its sends. They should not keep new schedules from the
  /// store.
  bool store_writes_go_first_ = false;
};

}  // namespace tarry::core
