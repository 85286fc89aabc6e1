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
#include "engine/core/placement.hpp"
#include "engine/core/timetable.hpp"

namespace tarry::core {

struct Policy {
  Duration delay{};
  Ordering ordering = Ordering::key;
  Retry retry{};
  bool pins_placement = false;  ///< See Placement.
  std::size_t hold_bytes = 0;   ///< Shared equally by the partitions.
  Duration commit_interval = std::chrono::milliseconds{200};
  Duration recall_after{};   ///< How long a hand-over lets the sink retry.
  Duration give_up_after{};  ///< How long a hand-over may take if its group shows no sign of life.
};

enum class CommitOutcome : std::uint8_t {
  stored,
  failed,    ///< Worth another try.
  expelled,  ///< The group no longer counts us a member.
};

/// Every decision of one route, with no clock, thread or socket. The caller's loop is:
///
///  1. report one event;
///  2. carry out `next_action` until it returns nothing;
///  3. if there are no more events, sleep until one comes or `time_to_next_action` has passed.
class Forwarder {
 public:
  explicit Forwarder(const Policy& policy) : policy_{policy}, backoff_{policy.retry.backoff} {}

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
  void acknowledged(const Ticket& ticket);
  void failed(const Ticket& ticket, Now now);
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

 private:
  struct Partition {
    Epoch epoch;
    Backlog backlog;
    Placement placement;
    std::vector<Ticket> unplaced{};  ///< Waiting for their layout to be committed.
    std::size_t in_flight = 0;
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
  };

  Partition* owner_of(const Ticket& ticket);
  [[nodiscard]] std::size_t share() const { return policy_.hold_bytes / partitions_.size(); }
  void schedule(Partition& partition, const Ticket& ticket);
  void note_progress(Partition& partition);
  void forget_departed();

  [[nodiscard]] bool may_commit() const { return any_uncommitted_ && !committing_ && !commits_held_; }
  [[nodiscard]] bool may_send() const;
  [[nodiscard]] bool leavers_drained() const;
  [[nodiscard]] SteadyTime commit_time() const;

  std::optional<Action> advance_hand_over(HandOver& hand_over, Now now);
  Recall start_recall();
  Commit start_commit(Now now);
  Send start_send();

  Policy policy_;
  std::map<PartitionId, Partition> partitions_;
  Timetable timetable_;
  std::deque<Action> urgent_;
  std::optional<HandOver> hand_over_;
  std::uint64_t assignments_ = 0;
  std::int32_t target_partitions_ = 1;

  std::size_t in_flight_ = 0;  ///< Of every epoch.
  /// After a failure nothing is sent until all results are in, so that the retry starts in order.
  bool halted_ = false;
  bool recalled_ = false;  ///< Since the last send.
  Duration backoff_;
  SteadyTime retry_at_{};

  bool any_uncommitted_ = false;
  bool committing_ = false;
  bool commits_held_ = false;
  SteadyTime routine_commit_at_{};
  SteadyTime commit_retry_at_{};
};

}  // namespace tarry::core
