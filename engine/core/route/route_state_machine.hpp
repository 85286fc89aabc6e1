#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/core/delay/expansion_gate.hpp"
#include "engine/core/dispatch/dispatcher.hpp"
#include "engine/core/dispatch/transaction_sizer.hpp"
#include "engine/core/route/actions.hpp"

namespace tarry::core {

struct RouteSettings {
  Duration delay{};
  Dispatcher::Settings dispatch{};
  ExpansionGate::Settings fence{};
  bool pins_target_partitions = false;  ///< See TargetPartitionCounts.
  std::size_t hold_bytes = 0;           ///< Shared equally by the partitions.
  Duration commit_interval = std::chrono::milliseconds{200};
  /// Of every commit, so that none expires, and nor does a transactional id.
  Duration renewal_interval = std::chrono::hours{1};
  Duration cancel_sends_after{};  ///< How long a hand-over lets the sink retry.
  Duration give_up_after{};       ///< How long a hand-over may take if its group shows no sign of life.
};

struct SendDisposition {
  Disposition disposition;
  WallTime due{};  ///< If the fate is final.
};

/// How far a partition has got.
struct PartitionStatus {
  PartitionId partition;
  Offset done;                  ///< The source need keep nothing below this.
  Offset first;                 ///< Of the record that is next in turn.
  std::optional<WallTime> due;  ///< Of that record, if it has been read.
  std::size_t bytes;
  std::size_t pending = 0;  ///< Schedules.
};

/// Every decision of one route, with no clock, thread or socket. This part owns partitions, sends, commits
/// and hands over. Which record is due, and what a commit says, is up to a FixedDelayPolicy or a
/// SchedulePolicy.
///
/// The caller's loop is:
///
///  1. report one event;
///  2. carry out `next_action` until it returns nothing;
///  3. if there are no more events, sleep until one comes or `time_to_next_action` has passed.
class RouteStateMachine {
 public:
  virtual ~RouteStateMachine() = default;

  virtual void assigned(PartitionId id, const std::optional<Checkpoint>& start) = 0;
  /// Begins a hand-over, which ends in one `Unassign` however many calls it took in.
  void revoked(std::span<const PartitionId> ids, Now now);
  /// Hands over every partition.
  void stop(Now now);
  /// Someone else may own these already: forgets them at once, with no commit and no `Unassign`.
  void lost(std::span<const PartitionId> ids);
  /// `log_end` is where the partition ended when the record was fetched.
  virtual void fetched(PartitionId id, Record record, Offset log_end, Now now) = 0;
  /// The log was cut short, and goes on at `to`. Returns where to read it from, unless it is being handed
  /// over.
  virtual std::optional<Offset> rewound(PartitionId id, Offset to) = 0;
  /// Every record below `end` has been fetched.
  virtual void caught_up(PartitionId id, Offset end) = 0;
  SendDisposition finished(const Result& result, Now now);
  /// The sink no longer keeps new sends behind those in flight.
  void barrier() { dispatcher_.barrier(); }
  /// `store_offsets` are where its writes went, if it was stored.
  void commit_finished(CommitOutcome outcome, Now now, std::span<const Offset> store_offsets = {});
  /// While the group is between generations, a commit can only fail, and may cost the assignment.
  void hold_commits(bool hold) { commits_held_ = hold; }
  /// Another round of joining has begun, so the group is alive and a hand-over is worth more time.
  void rejoined() {
    if (hand_over_) hand_over_->rejoined = true;
  }

  std::optional<Action> next_action(Now now);
  /// If not, leave the source alone until the next event or action. It is never so for long.
  [[nodiscard]] virtual bool takes_records(Now /*now*/) const { return true; }
  /// Unless so, several `fetched` may be reported in a row.
  [[nodiscard]] bool has_urgent_action() const { return !urgent_.empty(); }
  /// Nothing if only an event can lead to an action.
  [[nodiscard]] std::optional<Duration> time_to_next_action(Now now) const;

  [[nodiscard]] virtual std::vector<PartitionStatus> standing() const = 0;

 protected:
  /// Of the intake, when room is about to be made. A pause would throw the prefetch away, and a resume may
  /// have to wait out an idle partition's Fetch.
  static constexpr Duration longest_hold = std::chrono::milliseconds{250};

  /// One ownership of a partition.
  struct AssignedPartition {
    Dispatcher::AssignmentKey stream;
    /// Lanes that wait for a commit to carry the record that they gave up, and whether the one in flight
    /// does. The next owner could otherwise deliver that record after all, behind its successors.
    std::map<OrderedQueueId, bool> giving_up{};
    bool ready = true;  ///< Its state is known, and so can be committed.
    bool paused = false;
    bool leaving = false;
    bool uncommitted = false;      ///< Has progress that no commit carries.
    bool committing = false;       ///< Is part of the commit in flight.
    bool drain_heartbeat = false;  ///< As its last commit says.

    [[nodiscard]] PartitionId id() const { return stream.first; }
    [[nodiscard]] SendId send_id(Offset offset) const { return {stream.first, stream.second, offset}; }
  };

  explicit RouteStateMachine(const RouteSettings& policy) : policy_{policy}, dispatcher_{policy.dispatch} {}
  RouteStateMachine(RouteStateMachine&&) = default;
  RouteStateMachine& operator=(RouteStateMachine&&) = default;

  /// Does what the time calls for, before any action is chosen.
  virtual void advance(Now /*now*/) {}
  /// See Dispatcher::Gate.
  virtual bool lets_pass(AssignedPartition& assigned, Offset offset) = 0;
  /// Whether the next transaction should do without sends.
  [[nodiscard]] virtual bool holds_sends() const { return false; }
  /// The record is about to go. On a transactional route, the next commit must count it as finished.
  virtual void prepare(AssignedPartition& assigned, Send& send) = 0;
  /// Returns when the record was due.
  virtual WallTime conclude(AssignedPartition& assigned, Offset offset, Disposition disposition, Now now) = 0;
  /// Adds the partition to a commit. Returns false if some of its progress is left for the next.
  virtual bool describe(AssignedPartition& assigned, Commit& commit, Now now) = 0;
  /// For each partition that a commit described, whether or not it was stored.
  virtual void committed(AssignedPartition& assigned, bool stored, std::span<const Offset> store_offsets) = 0;
  /// Then once for the whole commit.
  virtual void commit_ended(bool /*stored*/) {}
  [[nodiscard]] virtual Duration commit_gap() const { return policy_.commit_interval; }
  /// An action of its own, when there is nothing to send or commit.
  virtual std::optional<Action> next_background_request(Now now) = 0;
  /// Until `advance` or `next_background_request` has work.
  [[nodiscard]] virtual std::optional<Duration> time_to_background_request(Now now) const = 0;
  virtual void forgotten(PartitionId id) = 0;

  AssignedPartition& take(PartitionId id, std::map<Offset, Failures> failing);
  void note_progress(AssignedPartition& assigned);
  void hurry_commit() { routine_commit_at_ = {}; }
  /// See `AssignedPartition::giving_up`.
  void hold_lane(AssignedPartition& assigned, const Record& given_up);
  [[nodiscard]] bool lane_is_held(const AssignedPartition& assigned, const Record& record) const;
  void set_paused(AssignedPartition& assigned, bool paused);
  void urge(Action action) { urgent_.push_back(std::move(action)); }

  [[nodiscard]] const RouteSettings& policy() const { return policy_; }
  [[nodiscard]] bool transactional() const { return policy_.dispatch.transactional; }
  [[nodiscard]] std::size_t share() const { return policy_.hold_bytes / assigned_partitions_.size(); }
  std::map<PartitionId, AssignedPartition>& assigned_partitions() { return assigned_partitions_; }
  [[nodiscard]] const std::map<PartitionId, AssignedPartition>& assigned_partitions() const {
    return assigned_partitions_;
  }
  Dispatcher& dispatcher() { return dispatcher_; }

 private:
  struct HandOver {
    std::optional<SteadyTime> cancel_sends_at;  ///< None once that is done.
    SteadyTime give_up_at;
    SteadyTime linger_at{};
    int extensions_left = 3;
    bool rejoined = false;  ///< Since `give_up_at` was set.
    bool expelled = false;
  };

  void let_go(AssignedPartition& assigned);
  void recount_uncommitted();
  void forget(std::map<PartitionId, AssignedPartition>::iterator assigned);

  [[nodiscard]] bool may_commit() const { return any_uncommitted_ && !committing_ && !commits_held_; }
  [[nodiscard]] bool may_send() const;
  [[nodiscard]] bool is_draining(const AssignedPartition& assigned) const;
  [[nodiscard]] bool leavers_drained() const;
  [[nodiscard]] bool leavers_calling() const;
  [[nodiscard]] SteadyTime commit_time() const;
  [[nodiscard]] SteadyTime next_step_of(const HandOver& hand_over) const;

  std::optional<Action> advance_hand_over(HandOver& hand_over, Now now);
  void linger(HandOver& hand_over, Now now);
  void renew_commits(Now now);
  CancelSends start_cancel_sends();
  Commit start_commit(Now now);
  std::optional<Send> start_send(Now now);

  RouteSettings policy_;
  std::map<PartitionId, AssignedPartition> assigned_partitions_;
  Dispatcher dispatcher_;
  TransactionSizer batching_;
  std::deque<Action> urgent_;
  std::optional<HandOver> hand_over_;
  std::uint64_t assignments_ = 0;
  std::int64_t drain_heartbeats_ = 0;

  bool sends_cancelled_ = false;  ///< Since the last send.

  bool any_uncommitted_ = false;
  bool committing_ = false;
  bool commits_held_ = false;
  SteadyTime routine_commit_at_{};
  SteadyTime commit_retry_at_{};
  SteadyTime renew_at_{};
};

}  // namespace tarry::core
