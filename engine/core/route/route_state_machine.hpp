#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/base/record_pool.hpp"
#include "engine/core/dispatch/dispatcher.hpp"
#include "engine/core/dispatch/rate_limiter.hpp"
#include "engine/core/dispatch/transaction_sizer.hpp"
#include "engine/core/group/revocation.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/core/route/command_log.hpp"
#include "engine/core/route/commit_tracker.hpp"
#include "engine/core/route/delay_policy.hpp"
#include "engine/core/route/events.hpp"
#include "engine/core/route/poll_backoff.hpp"
#include "engine/core/route/route_settings.hpp"

namespace tarry::core {

/// What a send's result meant for its record, for the route's log and metrics.
struct SendDisposition {
  Disposition disposition;
  WallTime due{};             ///< The record's due time, unless the result was ignored.
  std::int64_t failures = 0;  ///< If the record is retried, how many of its attempts have failed.
};

/// Makes every decision of one route: what to send, when to commit, and how to end a revocation. It has no
/// clock, thread or socket. Events and the time go in, and actions come out.
///
/// The caller repeats these steps on one thread:
///
///  1. Pass an event to `handle`.
///  2. Carry out each `next_action`, until there is none.
///  3. If there are no more events, sleep until one comes or `time_to_next_action` has passed.
class RouteStateMachine final {
 public:
  explicit RouteStateMachine(RouteSettings settings);
  RouteStateMachine(const RouteStateMachine&) = delete;
  RouteStateMachine& operator=(const RouteStateMachine&) = delete;

  void handle(Event&& event, Now now);
  /// The result of a send has its own overload, because the caller logs what it meant for the record.
  SendDisposition handle(const SendResult& result, Now now);

  std::optional<Action> next_action(Now now);
  /// Empty if only an event can lead to an action.
  [[nodiscard]] std::optional<Duration> time_to_next_action(Now now) const;
  /// An urgent action, such as Pause or Seek, must be carried out before the next record is fetched. While
  /// there is none, the caller may report several fetched records in a row without step 2.
  [[nodiscard]] bool has_urgent_action() const { return !urgent_actions_.empty(); }
  /// While this is false, the caller must not poll the consumer. See PollBackoff.
  [[nodiscard]] bool allows_polling(Now now) const { return poll_backoff_.allows_polling(now.steady); }

  /// The caller should pack fetched records with this pool, to which the finished ones return.
  RecordPool& record_pool() { return records_; }

  [[nodiscard]] std::vector<PartitionStatus> status() const;
  [[nodiscard]] bool is_paused() const { return commands_.pause().has_value(); }
  /// Until it has, the route sends nothing.
  [[nodiscard]] bool has_read_commands() const { return commands_.has_ever_been_read(); }

 private:
  // route_state_machine.cpp
  void assign(PartitionId id, const std::optional<Checkpoint>& checkpoint, Now now);
  void on_log_truncated(LogTruncated truncated, Now now);
  Action take_urgent_action();
  void find_unanswered_sends(Now now);
  [[nodiscard]] bool can_send() const;
  /// Until then the route is over its rate, or is waiting to retry a transaction.
  [[nodiscard]] SteadyTime next_send_at() const;
  std::optional<Send> start_send(Now now);
  std::optional<Send> next_for_transaction(Now now, const Dispatcher::Gate& gate);
  [[nodiscard]] SteadyTime next_commit_at() const;
  Commit start_commit(Now now);
  void add_to_commit(AssignedPartition& partition, Commit& commit, Now now);
  void on_commit_finished(const CommitFinished& result, Now now);

  // route_state_machine_commands.cpp
  void on_commands_read(const CommandsRead& read, Now now);
  void apply_commands(AssignedPartition& partition, Now now);
  void apply(const RouteCommand& command, Now now);
  void acknowledge_commands(AssignedPartition& partition);
  void finish_skip(const Send& send, Now now);
  void note_effect(const CommandEvent& event);
  [[nodiscard]] bool must_recall_sends() const;
  [[nodiscard]] std::optional<CommandProgress> command_progress(const AssignedPartition& partition,
                                                                const Checkpoint& checkpoint) const;

  // route_state_machine_revocation.cpp
  void on_revoked(const std::vector<PartitionId>& ids, Now now);
  void on_stop_requested(Now now);
  void on_join_started(Now now);
  void on_rebalance_status(RebalanceStatus status, Now now);
  void drop_superseded_partitions(const std::vector<PartitionId>& committed, CommitOutcome outcome, Now now);
  void on_reassigned(const PartitionsReassigned& reassigned, Now now);
  void on_checkpoint_stored(AssignedPartition& partition);
  void drop_partitions_restored_elsewhere(Now now);
  void on_lost(PartitionId id);
  void start_revoking(AssignedPartition& partition);
  std::optional<Action> advance_revocation(Revocation& revocation, Now now);
  [[nodiscard]] SteadyTime next_deadline(const Revocation& revocation) const;
  [[nodiscard]] bool is_draining(const AssignedPartition& partition) const;
  [[nodiscard]] bool any_draining() const;
  /// Whether a revoked partition has a call in flight: a send to a target other than Kafka.
  [[nodiscard]] bool revocation_awaits_call() const;
  CancelSends cancel_sends();
  AssignedPartitions::iterator remove(AssignedPartitions::iterator partition);

  // route_state_machine_invariants.cpp
  void check_invariants();

  [[nodiscard]] bool transactional() const { return settings_.dispatch.transactional; }

  RouteSettings settings_;
  RecordPool records_;
  AssignedPartitions partitions_;
  Dispatcher dispatcher_;
  CommitTracker commits_;
  TransactionSizer transaction_;
  RateLimiter rate_;
  CommandLog commands_;
  /// When the sends that stand in a command's way are called back, if they are still in flight.
  std::optional<SteadyTime> recall_at_;
  SteadyTime next_unanswered_search_at_{};
  PollBackoff poll_backoff_;
  std::deque<Action> urgent_actions_;
  std::optional<Revocation> revocation_;
  std::unique_ptr<DelayPolicy> policy_;

  std::optional<PartitionId>
      first_left_out_;  ///< The first dirty partition for which the last commit had no room.
  /// The revoking partitions that a later generation may have given away, and since when their next owner has
  /// heard nothing from this one.
  std::map<PartitionId, SteadyTime> silent_since_;
  std::uint64_t last_assignment_id_ = 0;
  std::int64_t last_drain_heartbeat_ = 0;
  bool cancelled_since_last_send_ = false;  ///< A CancelSends was issued, and nothing was sent since.
  bool abandoned_since_last_send_ = false;  ///< The same, for a revocation that timed out.
  // These space out the costly parts of `check_invariants`.
  std::size_t events_since_partition_check_ = 0;
  std::size_t events_since_full_check_ = 0;
  std::size_t records_at_full_check_ = 0;
};

}  // namespace tarry::core
