#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/core/actions.hpp"
#include "engine/core/backlog.hpp"
#include "engine/core/batching.hpp"
#include "engine/core/dispatcher.hpp"
#include "engine/core/fence.hpp"
#include "engine/core/placement.hpp"

namespace tarry::core {

struct Policy {
  Duration delay{};
  Dispatcher::Policy dispatch{};
  Fence::Policy fence{};
  bool pins_placement = false;  ///< See Placement.
  std::size_t hold_bytes = 0;   ///< Shared equally by the partitions.
  Duration commit_interval = std::chrono::milliseconds{200};
  /// Of every commit, so that none expires, and nor does a transactional id.
  Duration renewal_interval = std::chrono::hours{1};
  Duration recall_after{};   ///< How long a hand-over lets the sink retry.
  Duration give_up_after{};  ///< How long a hand-over may take if its group shows no sign of life.
};

struct Conclusion {
  Fate fate;
  WallTime due{};  ///< If the fate is final.
};

/// How far a partition has got.
struct Standing {
  PartitionId partition;
  Offset first;                 ///< The lowest unfinished offset.
  std::optional<WallTime> due;  ///< Of the record there, if it has been read.
  std::size_t bytes;
};

/// Every decision of one route, with no clock, thread or socket. The caller's loop is:
///
///  1. report one event;
///  2. carry out `next_action` until it returns nothing;
///  3. if there are no more events, sleep until one comes or `time_to_next_action` has passed.
class Forwarder {
 public:
  explicit Forwarder(const Policy& policy)
      : policy_{policy}, dispatcher_{policy.dispatch}, fence_{policy.fence} {}

  /// With `pins_placement`, this must be fresh at each `assigned`, and may lag otherwise.
  void target_has(std::int32_t partitions) { target_partitions_ = std::max(target_partitions_, partitions); }
  void assigned(PartitionId id, const std::optional<Checkpoint>& start);
  /// Begins a hand-over, which ends in one `Release` however many calls it took in.
  void revoked(std::span<const PartitionId> ids, Now now);
  /// Hands over every partition.
  void stop(Now now);
  /// Someone else may own these already: forgets them at once, with no commit and no `Release`.
  void lost(std::span<const PartitionId> ids);
  /// `log_end` is where the partition ended when the record was fetched.
  void fetched(PartitionId id, Record record, Offset log_end, Now now);
  /// The log was cut short, and goes on at `to`. Returns where to read it from, unless it is being handed
  /// over.
  std::optional<Offset> rewound(PartitionId id, Offset to);
  /// Every record below `end` has been fetched.
  void caught_up(PartitionId id, Offset end);
  Conclusion finished(const Result& result, Now now);
  /// The sink no longer keeps new sends behind those in flight.
  void barrier() { dispatcher_.barrier(); }
  void surveyed(Census census, Now now);
  void commit_finished(CommitOutcome outcome, Now now);
  /// While the group is between generations, a commit can only fail, and may cost the assignment.
  void hold_commits(bool hold) { commits_held_ = hold; }
  /// Another round of joining has begun, so the group is alive and a hand-over is worth more time.
  void rejoined() {
    if (hand_over_) hand_over_->rejoined = true;
  }

  std::optional<Action> next_action(Now now);
  /// Nothing if only an event can lead to an action.
  [[nodiscard]] std::optional<Duration> time_to_next_action(Now now) const;

  [[nodiscard]] std::vector<Standing> standing() const;

 private:
  struct Partition {
    Dispatcher::StreamId stream;
    Backlog backlog;
    Placement placement;
    Offset reach{};  ///< Records from here on wait for room in the commit metadata.
    /// Lanes that wait for a commit to carry the record that they gave up, and whether the one in flight
    /// does. The next owner could otherwise deliver that record after all, behind its successors.
    std::map<LaneId, bool> giving_up{};
    bool paused = false;
    bool leaving = false;
    bool uncommitted = false;  ///< Has progress that no commit carries.
    bool committing = false;   ///< Is part of the commit in flight.
  };

  struct HandOver {
    SteadyTime recall_at;
    SteadyTime give_up_at;
    int extensions_left = 3;
    bool rejoined = false;  ///< Since `give_up_at` was set.
    bool expelled = false;
  };

  [[nodiscard]] std::size_t share() const { return policy_.hold_bytes / partitions_.size(); }
  bool lets_pass(const Ticket& ticket);
  void consider_refill(Partition& partition, Now now);
  void extend_reach(Partition& partition);
  void confirm(Partition& partition);
  void let_go(Partition& partition);
  void recount_uncommitted();
  void note_progress(Partition& partition);
  void note_for_fence(Partition& partition);
  void forget(std::map<PartitionId, Partition>::iterator partition);

  [[nodiscard]] bool transactional() const { return policy_.dispatch.transactional; }
  [[nodiscard]] bool may_commit() const { return any_uncommitted_ && !committing_ && !commits_held_; }
  [[nodiscard]] bool may_send() const;
  [[nodiscard]] bool leavers_drained() const;
  [[nodiscard]] bool leavers_calling() const;
  [[nodiscard]] SteadyTime commit_time() const;
  [[nodiscard]] std::optional<SteadyTime> survey_time() const;

  std::optional<Action> advance_hand_over(HandOver& hand_over, Now now);
  void renew_commits(Now now);
  Recall start_recall();
  Commit start_commit(Now now);
  std::optional<Send> start_send(Now now);

  Policy policy_;
  std::map<PartitionId, Partition> partitions_;
  Dispatcher dispatcher_;
  Fence fence_;
  Batching batching_;
  std::deque<Action> urgent_;
  std::optional<HandOver> hand_over_;
  std::uint64_t assignments_ = 0;
  std::int32_t target_partitions_ = 1;

  bool recalled_ = false;  ///< Since the last send.

  bool any_uncommitted_ = false;
  bool committing_ = false;
  bool commits_held_ = false;
  SteadyTime routine_commit_at_{};
  SteadyTime commit_retry_at_{};
  SteadyTime renew_at_{};
};

}  // namespace tarry::core
