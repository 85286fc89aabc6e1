#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/core/group/rebalance_policy.hpp"
#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/consumer/assignment_reader.hpp"
#include "engine/kafka/consumer/rebalance_detector.hpp"
#include "engine/kafka/consumer/source_state_fetcher.hpp"
#include "engine/kafka/consumer/topic_watch.hpp"
#include "engine/kafka/consumer/unassigned_partition_search.hpp"
#include "engine/kafka/event_queue.hpp"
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
  /// Throws ConfigError.
  Source(Route route, const Properties& properties, std::size_t prefetch_bytes, WakeFn wake);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  /// The next event, if there is one. It blocks only to confirm that a partition was truncated. Throws
  /// FencedByItself, or another std::runtime_error if the consumer has failed for good.
  std::optional<core::Event> poll(SteadyTime now);

  /// The replies to these two come through `poll`.
  void commit(const core::Commit& commit, SteadyTime now);
  void describe(core::DescribeSource request) { source_state_fetcher_.start(request); }

  void pause(PartitionId partition);
  void resume(PartitionId partition);
  void seek(PartitionId partition, Offset to);
  /// Ends the open revocation, if there is one. The group waits for this call.
  void unassign_revoked(SteadyTime now);

  [[nodiscard]] bool is_rebalancing(SteadyTime now) const;
  /// Set once the route must hand over all its partitions, leave, and go on with new clients.
  [[nodiscard]] const std::optional<std::string>& reason_to_replace();

  /// Returns true, once, if a topic that the route delivers to was made anew. See TopicWatch.
  bool take_topic_made_anew();
  /// How many JoinGroup requests the consumer has sent.
  /// The topic that this consumer's offsets belong to, if it is known. Commits must carry it.
  [[nodiscard]] std::optional<TopicTag> topic_tag() const { return topic_tag_; }
  [[nodiscard]] std::uint64_t join_count() const { return rebalance_detector_.join_count(); }
  /// What a transaction needs in order to commit offsets. Empty while the consumer may not be a member.
  [[nodiscard]] std::optional<GroupMembership> membership(SteadyTime now) const;
  /// The partition's first and end offsets, as of its last fetch.
  [[nodiscard]] OffsetRange watermarks(PartitionId partition) const;

  /// Accepts no more partitions. For a route that is stopping.
  void decline_assignments() { rebalance_.decline_assignments(); }
  /// Begins to leave the group. Keep calling `poll` and `unassign_revoked` until `has_left`.
  void leave();
  [[nodiscard]] bool has_left();

 private:
  /// Where the consumer stands in an assigned partition.
  struct FetchPosition {
    Offset next;
    bool is_exact = false;  ///< False while the partition starts from wherever its log begins.
    bool paused = false;
    bool fetched_since_seek = false;  ///< Until then, librdkafka's own position is not reliable.
  };

  // source.cpp: records and commits.
  Client make_consumer(const Properties& properties, std::size_t prefetch_bytes);
  std::optional<core::Event> on_message(const rd_kafka_message_t& message);
  std::optional<core::Event> on_error(rd_kafka_event_t& event);
  std::optional<core::Event> skip_transaction_marker();
  /// Moves the position forward, and returns the offsets on the way that retention has deleted.
  OffsetRange advance(PartitionId partition, Offset to);
  core::CommitFinished on_commit_result(rd_kafka_event_t& event);
  [[nodiscard]] PartitionList list_of(std::span<const PartitionId> partitions) const;

  // source_rebalance.cpp: assignments and revocations.
  std::optional<core::Event> on_rebalance(rd_kafka_event_t& event, SteadyTime now);
  core::Event revoke(std::span<const PartitionId> partitions, SteadyTime now);
  std::optional<core::Event> try_accept_assignment(SteadyTime now);
  std::optional<core::Event> accept(core::PartitionsAssigned assigned, SteadyTime now);
  [[nodiscard]] core::RebalanceProtocol protocol() const;
  [[nodiscard]] std::string member_id() const;
  void throw_if_fenced_by_itself(SteadyTime now) const;
  void on_source_identified(std::optional<TopicTag> tag);
  void reconnect_while_lost(SteadyTime now);
  void close();

  Route route_;
  WakeFn wake_;
  bool needs_log_end_;  ///< Asking librdkafka for it takes several locks for each record.

  RebalanceDetector rebalance_detector_;
  Client client_;
  EventQueue event_queue_;
  SourceStateFetcher source_state_fetcher_;
  os::Worker<AssignmentReader> assignment_reader_;
  os::Worker<UnassignedPartitionSearch> unassigned_partition_search_;
  os::Worker<TopicWatch> topic_watch_;
  std::optional<TopicTag> topic_tag_;  ///< It never changes once it is set.
  bool source_was_made_anew_ = false;
  std::optional<std::string> reason_to_replace_;
  /// Set from the loss of an assignment until the consumer joins again.
  std::optional<std::uint64_t> joins_when_lost_;
  SteadyTime reconnect_at_{};
  bool is_classic_static_member_;
  std::string static_member_id_;  ///< Its member id at the last assignment.
  bool must_cause_rebalance_ = false;
  core::RebalancePolicy rebalance_;
  std::map<PartitionId, FetchPosition> positions_;
  bool commit_deferred_ = false;
  bool ever_assigned_ = false;
};

}  // namespace tarry::kafka
