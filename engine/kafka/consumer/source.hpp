#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/partition_map.hpp"
#include "engine/base/record_pool.hpp"
#include "engine/core/group/rebalance_policy.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/consumer/assignment_reader.hpp"
#include "engine/kafka/consumer/command_reader.hpp"
#include "engine/kafka/consumer/fetch_position.hpp"
#include "engine/kafka/consumer/rebalance_detector.hpp"
#include "engine/kafka/consumer/source_state_fetcher.hpp"
#include "engine/kafka/consumer/topic_watch.hpp"
#include "engine/kafka/consumer/unassigned_partition_search.hpp"
#include "engine/kafka/event_queue.hpp"
#include "engine/kafka/fetch_tuner.hpp"
#include "engine/kafka/group_membership.hpp"

namespace tarry::kafka {

/// A static member was fenced, and its own past can explain that. A new consumer should try again.
struct FencedByItself : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A route's consumer. It turns librdkafka's records, rebalances and commit results into events for the route
/// state machine, and carries out the actions that concern the source. `core::RebalancePolicy` makes its
/// decisions about rebalances.
///
/// Only one thread may use it. That thread must call `poll` at least once in every `max.poll.interval.ms`.
class Source {
 public:
  /// `records` and `known_topics` must outlive the source. Throws ConfigError.
  Source(Route route, const Config& config, std::size_t prefetch_bytes, RecordPool& records,
         KnownTopics& known_topics, WakeFn wake);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  /// The next event, if there is one. It never waits for a broker. Throws
  /// FencedByItself, or another std::runtime_error if the consumer has failed for good.
  std::optional<core::Event> poll(SteadyTime now);

  /// The replies to these two come through `poll`.
  void commit(const core::Commit& commit, SteadyTime now);
  void describe(core::DescribeSource request) { source_state_fetcher_.start(request); }

  /// The replies do not come through `poll`, so that they arrive even while the route takes no records.
  void read_commands(core::ReadCommands request) { command_reader_.submit(request); }
  std::vector<core::CommandsRead> take_commands() { return command_reader_.take_replies(); }

  void pause(PartitionId partition);
  void resume(PartitionId partition);
  void seek(PartitionId partition, Offset to);
  /// Revokes the partitions that a join has given up with no revoke event. Call it when `join_count` changes.
  std::optional<core::Event> revoke_if_rejoined(SteadyTime now);
  /// Call after each `poll`, and before the next commit.
  std::optional<core::PartitionsReassigned> take_reassigned() {
    return std::exchange(reassigned_, std::nullopt);
  }
  /// Ends the open revocation, if there is one. The group waits for this call.
  void unassign_revoked(SteadyTime now);

  [[nodiscard]] bool is_rebalancing(SteadyTime now) const;
  /// Set once the route must hand over all its partitions, leave, and go on with new clients.
  [[nodiscard]] const std::optional<std::string>& reason_to_replace();

  /// The topics that the route writes to, and that were made anew since the last call. See TopicWatch.
  std::vector<std::string> take_targets_made_anew() { return std::exchange(targets_made_anew_, {}); }
  /// Adds what says which log the offsets belong to: the topic and the leader epochs. Every commit needs it.
  void identify_log(core::Commit& commit) const;
  /// The partitions that the consumer owns, but cannot fetch until it has read their checkpoints.
  [[nodiscard]] const std::set<PartitionId>& unread_partitions() const { return rebalance_.unread(); }
  /// How many JoinGroup requests the consumer has sent.
  [[nodiscard]] std::uint64_t join_count() const { return rebalance_detector_.join_count(); }
  /// A JoinGroup request that got no answer can still fence the consumer that replaces this one.
  [[nodiscard]] SteadyTime join_may_arrive_until() const {
    return rebalance_detector_.join_may_arrive_until();
  }
  void inherit_unanswered_joins(SteadyTime until) { rebalance_detector_.inherit_unanswered_joins(until); }
  /// What a transaction needs in order to commit offsets. Empty while the consumer may not be a member.
  [[nodiscard]] std::optional<GroupMembership> membership(SteadyTime now) const;
  /// The partition's first and end offsets, as of its last fetch.
  [[nodiscard]] OffsetRange watermarks(PartitionId partition) const;

  /// Accepts no more partitions. For a route that is stopping.
  void decline_assignments() { rebalance_.decline_assignments(); }
  /// Begins to leave the group. Keep calling `poll` and `unassign_revoked` until `has_left`.
  void leave();
  [[nodiscard]] bool has_left() const;

 private:
  struct Partition {
    FetchPosition position;
    bool paused = false;
    bool fetched_since_seek = false;  ///< Until then, librdkafka's own position is not reliable.
    /// Set while a truncation is not yet reported. This look at the topic shows whether it was made anew.
    std::optional<std::uint64_t> awaited_look{};
  };

  // source.cpp: records and commits.
  Client make_consumer(const Properties& properties, std::size_t prefetch_bytes, std::size_t routes);
  void prepare_to_destroy_consumer();
  std::optional<core::Event> on_event(rd_kafka_event_t& event, SteadyTime now);
  /// Null if the partition's records are not wanted now.
  Partition* find_fetched(PartitionId id);
  std::optional<core::Event> on_message(const rd_kafka_message_t& message);
  std::optional<core::Event> on_error(rd_kafka_event_t& event);
  /// Carries out the step. Returns whether it is `take`.
  bool follow(FetchPosition::Step step, PartitionId id);
  std::optional<core::Event> skip_transaction_marker();
  /// Moves the position forward, and returns the offsets on the way that retention has deleted.
  OffsetRange advance(PartitionId partition, Offset to);
  void fetch_from_position(PartitionId id, std::optional<LeaderEpoch> leader_epoch);
  std::optional<core::Event> on_commit_result(rd_kafka_event_t& event);
  [[nodiscard]] PartitionList list_of(std::span<const PartitionId> partitions) const;

  // source_topics.cpp: topics that are truncated, deleted or made anew.
  /// Asks the TopicWatch to look at once. Returns the number of that look.
  std::uint64_t look_at_topics();
  void take_topic_changes();
  void on_target_made_anew(const TopicWatch::Reply& change, bool is_route_target);
  void on_source_identified(std::optional<TopicTag> tag);
  std::optional<core::Event> report_truncation();

  // source_rebalance.cpp: assignments and revocations.
  std::optional<core::Event> on_rebalance(rd_kafka_event_t& event, SteadyTime now);
  core::Event revoke(std::span<const PartitionId> partitions, SteadyTime now);
  core::Event lose_owned_partitions(SteadyTime now);
  void note_reassigned();
  std::optional<core::Event> try_accept_assignment(SteadyTime now);
  std::optional<core::Event> accept(core::PartitionsAssigned assigned, SteadyTime now);
  bool assign_pending(const Checkpoints& checkpoints);
  void answer_rebalance(const rd_kafka_topic_partition_list_t& partitions, bool assigns);
  /// Whether a call that waits for librdkafka's group is sure to be answered. See `Phase`.
  [[nodiscard]] bool may_ask_group() const;
  [[nodiscard]] std::string member_id() const;
  void throw_if_fenced_by_itself(SteadyTime now) const;
  [[nodiscard]] bool was_expelled_unnoticed(const std::string& member_id) const;
  void answer_open_rebalance();
  void answer_late_rebalance();
  bool await_rebalance_event(int timeout_ms);
  void reconnect_while_lost(SteadyTime now);
  /// Call when the event queue is empty.
  void close_if_unsubscribed();
  void close();

  Route route_;
  RecordPool* records_;
  std::vector<HeaderView> headers_;  ///< Of the last record. It is a member so that it keeps its memory.
  WakeFn wake_;
  bool needs_log_end_;  ///< Asking librdkafka for it takes several locks for each record.

  RebalanceDetector rebalance_detector_;
  FetchTuner fetch_tuner_;
  Client client_;
  EventQueue event_queue_;
  std::optional<TopicTag> topic_tag_;  ///< It never changes once it is set.
  bool source_was_made_anew_ = false;
  std::vector<std::string> targets_made_anew_;
  std::uint64_t last_look_ = 0;  ///< The last request to `topic_watch_`.
  std::uint64_t answered_look_ = 0;
  std::optional<std::string> reason_to_replace_;
  /// Set from the loss of an assignment until the consumer joins again.
  std::optional<std::uint64_t> joins_when_lost_;
  SteadyTime reconnect_at_{};
  bool is_classic_static_member_;
  core::RebalanceProtocol protocol_;
  std::string assigned_member_id_;     ///< Its member id at the last assignment.
  bool commits_under_old_id_ = false;  ///< librdkafka may still retry a commit from before that id.
  bool must_cause_rebalance_ = false;
  /// librdkafka never answers a call about the group that reaches it just as the group ends, and the caller
  /// then waits for ever. A closing group ends at any time unless it waits for the answer to a rebalance
  /// event. It is `ending` once it has had that answer. Dropping the subscription can end the wait for an
  /// earlier event, so an `unsubscribed` consumer answers all of those before it closes.
  enum class Phase : std::uint8_t { open, unsubscribed, closing, ending } phase_ = Phase::open;
  bool has_open_event_ = false;  ///< A rebalance event has been polled, and not yet answered.
  core::RebalancePolicy rebalance_;
  std::optional<core::PartitionsReassigned> reassigned_;
  PartitionMap<Partition> partitions_;
  std::size_t unanswered_commit_requests_ = 0;
  rd_kafka_resp_err_t commit_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  bool commit_deferred_ = false;
  bool ever_assigned_ = false;

  /// The workers can take seconds to end, and the group goes on meanwhile. So this is destroyed after them.
  std::unique_ptr<Source, void (*)(Source*)> after_workers_{
      this, [](Source* source) { source->prepare_to_destroy_consumer(); }};
  Client target_client_;  ///< For queries about a target in another cluster. Otherwise null.
  SourceStateFetcher source_state_fetcher_;
  os::Worker<AssignmentReader> assignment_reader_;
  os::Worker<UnassignedPartitionSearch> unassigned_partition_search_;
  os::Worker<TopicWatch> topic_watch_;
  std::optional<os::Worker<TopicWatch>> target_cluster_watch_;
  os::Worker<CommandReader> command_reader_;
};

}  // namespace tarry::kafka
