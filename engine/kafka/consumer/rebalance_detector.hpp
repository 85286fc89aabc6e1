#pragma once

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>

#include "engine/base/types.hpp"

namespace tarry::kafka {

/// Detects that a consumer is rejoining its group, so that the route can hold back its commits. It intercepts
/// the consumer's requests and responses. Only the classic group protocol has joins to detect.
///
/// A cooperative consumer keeps its partitions while it rejoins, and librdkafka does not report that it is
/// rejoining. A commit made then queues behind the JoinGroup request, and arrives with the old generation.
/// The coordinator refuses it, and before 2.10 librdkafka then treats the whole assignment as lost.
///
/// Only the consumer's own thread may call its methods.
class RebalanceDetector {
 public:
  enum class RebalanceEvent : std::uint8_t { assign, cooperative_revoke, revoke_all };

  /// Installs the interceptors in `conf`. The detector must outlive the client that is made from `conf`.
  void attach(rd_kafka_conf_t& conf);

  /// Call on each rebalance event. The joins up to the last SyncGroup response are then over, but a later one
  /// may have begun.
  void on_rebalance_event(RebalanceEvent event);
  /// Call when the consumer is about to join again, as it does after it unassigns partitions.
  void expect_join(SteadyTime now);

  /// Whether the consumer has sent a JoinGroup request that no rebalance event has yet completed.
  [[nodiscard]] bool has_rejoined() const { return join_count() != completed_joins_; }
  /// Whether the consumer has rejoined, or is expected to at any moment.
  [[nodiscard]] bool is_rebalancing(SteadyTime now) const;
  /// True for a few milliseconds after a Heartbeat or Metadata response. Either can start a join, whose
  /// request the detector has not yet seen.
  [[nodiscard]] bool may_start_joining(SteadyTime now) const;
  /// A cooperative revoke is normally followed by an assign of the same generation. If the consumer joins in
  /// between, librdkafka waits for that assign for ever, and skips every later rebalance. The whole group
  /// would then wait for it until the rebalance timeout.
  [[nodiscard]] bool ignores_rebalances() const { return ignores_rebalances_; }
  /// How many JoinGroup requests the consumer has sent.
  [[nodiscard]] std::uint64_t join_count() const { return counters_->joins; }

  /// Whether a JoinGroup request has got no answer in the last few minutes. It may yet reach the coordinator.
  [[nodiscard]] bool has_unanswered_join(SteadyTime now) const {
    return now < counters_->join_may_arrive_until.load();
  }
  [[nodiscard]] SteadyTime join_may_arrive_until() const { return counters_->join_may_arrive_until; }
  /// For the unanswered joins of an earlier consumer with the same static id.
  void inherit_unanswered_joins(SteadyTime until) {
    counters_->join_may_arrive_until = std::max(until, join_may_arrive_until());
  }

  /// Under KIP-848 the coordinator sends a new assignment once, and again only if a heartbeat repeats all of
  /// the member's state. librdkafka does not repeat it after a timeout, so it may never learn what it owns.
  /// True once a heartbeat has timed out and a later one was answered.
  [[nodiscard]] bool may_have_missed_assignment() const { return counters_->missed_heartbeat_answer; }

  /// For a client that is never destroyed, and so keeps writing to the counters. No method may be called
  /// afterwards.
  void leak_counters() { std::ignore = counters_.release(); }

  /// The interceptors write these, on librdkafka's threads.
  struct JoinCounters {
    std::atomic<std::uint64_t> joins = 0;
    std::atomic<std::uint64_t> synced_joins = 0;  ///< The value of `joins` at the last SyncGroup response.
    std::atomic<SteadyTime> last_trigger_at{};    ///< The time of the last Heartbeat or Metadata response.
    std::atomic<SteadyTime> join_may_arrive_until{};
    std::atomic<bool> heartbeat_timed_out = false;
    std::atomic<bool> missed_heartbeat_answer = false;
  };

 private:
  std::unique_ptr<JoinCounters> counters_ = std::make_unique<JoinCounters>();
  std::uint64_t completed_joins_ = 0;
  std::uint64_t expected_join_ = 0;
  SteadyTime expected_until_{};
  std::optional<std::uint64_t> joins_at_revoke_;  ///< Set from a cooperative revoke until the next assign.
  bool ignores_rebalances_ = false;
};

}  // namespace tarry::kafka
