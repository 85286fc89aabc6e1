#pragma once

#include <cstddef>
#include <optional>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/assigned_partition.hpp"
#include "engine/core/route/events.hpp"

namespace tarry::core {

/// One partition's progress, for the route's metrics.
struct PartitionStatus {
  PartitionId partition;
  Offset needed_from;           ///< The route no longer needs the source's records below this offset.
  Offset next;                  ///< The offset of the record that is first in line.
  std::optional<WallTime> due;  ///< That record's due time, if the record has been read.
  std::size_t buffered_bytes;
  std::size_t pending_schedules = 0;
  std::size_t dispatched_records = 0;  ///< Unfinished records that were handed to the dispatcher.
  std::size_t blocked_records = 0;     ///< Those given up on under `on_give_up = "block"`.
};

/// The part of the route state machine that holds the fetched records, decides when each is due, and says
/// what a checkpoint contains. FixedDelayPolicy and SchedulePolicy are the two kinds. A policy acts on the
/// rest of the state machine only through its PolicyContext.
class DelayPolicy {
 public:
  DelayPolicy() = default;
  DelayPolicy(const DelayPolicy&) = delete;
  DelayPolicy& operator=(const DelayPolicy&) = delete;
  virtual ~DelayPolicy() = default;

  /// The reference stays valid until `remove_partition` returns.
  virtual void add_partition(AssignedPartition& partition, const std::optional<Checkpoint>& checkpoint) = 0;
  virtual void remove_partition(PartitionId id) = 0;
  /// Takes an event that the state machine does not handle itself: a fetched record, or the reply to one of
  /// the policy's requests. The policy may move from the event.
  virtual void handle(Event& event, Now now) = 0;

  /// Whether a record that is due may be sent. If not, the policy must call `PolicyContext::recheck` later.
  virtual bool can_send(const SendId& send_id) = 0;
  /// Fills in the policy's part of a send that is about to start. On an exactly-once route, the send and the
  /// next commit are one transaction, so that commit must count the record as finished.
  virtual void prepare_send(Send& send) = 0;
  /// Releases the record if it is finished. Returns its due time, for the lateness metric.
  virtual WallTime on_send_result(const SendId& send_id, Disposition disposition, Now now) = 0;

  /// Adds the partition's checkpoint to the commit. Returns false if the partition has more store writes than
  /// one commit should carry, so that another commit must follow.
  virtual bool fill_commit(PartitionId id, Commit& commit, Now now) = 0;
  /// `partitions` are those of the commit that the route still owns.
  virtual void on_commit_result(const CommitFinished& result, std::span<const PartitionId> partitions) = 0;
  /// On an exactly-once route, whether the next transaction must be committed without any sends. A schedule
  /// route needs that to write a large number of new schedules to the store first.
  [[nodiscard]] virtual bool needs_commit_without_sends() const { return false; }

  /// Takes a command that names one of the partition's records. The dispatcher carries out a skip.
  virtual void on_command(const RouteCommand& /*command*/, Now /*now*/) {}
  /// Whether the store, once the commit that is being built has succeeded, holds this schedule.
  [[nodiscard]] virtual bool stores(PartitionId /*id*/, const ScheduleKey& /*key*/) const { return false; }

  /// Does the work whose time has come. It is called before the state machine chooses each action.
  virtual void advance(Now /*now*/) {}
  /// A request to Kafka, asked for only when there is nothing to send or commit.
  virtual std::optional<Action> next_request(Now now) = 0;
  /// How long until `advance` or `next_request` has work. Empty if time alone will not give them any.
  [[nodiscard]] virtual std::optional<Duration> time_to_next_work(Now now) const = 0;

  [[nodiscard]] virtual PartitionStatus status(PartitionId id) const = 0;
  /// Asserts that the policy's counters agree with the records that it holds. Returns how many it visited, so
  /// that the caller can limit how often it pays for that.
  [[nodiscard]] virtual std::size_t check_invariants() const = 0;
};

}  // namespace tarry::core
