#pragma once

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "engine/core/delay/expansion_gate.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/consumer/rebalance_detector.hpp"
#include "engine/kafka/consumer/source_state_fetcher.hpp"

namespace tarry::kafka {

/// One route's member of its consumer group. For one thread, which must call `poll` at least once in
/// every `max.poll.interval.ms`.
class Source {
 public:
  struct Fetched {
    PartitionId partition;
    Record record;
    Offset log_end;
    /// The log ends before where we were: it was truncated or recreated, and this record starts anew.
    bool log_restarted;
    OffsetRange expired;  ///< Deleted before we could read it. Usually empty.
  };
  /// A partition can end in offsets that hold no record, such as a transaction's marker.
  struct CaughtUp {
    PartitionId partition;
    Offset end;
    OffsetRange expired;
  };
  struct Assigned {
    std::map<PartitionId, std::optional<Checkpoint>> starts;
    std::int32_t target_partitions = 0;  ///< Counted just now if the route has partition order, or 0.
  };
  /// The group waits until `release` is called.
  struct Revoked {
    std::vector<PartitionId> partitions;
  };
  /// They are released already.
  struct Lost {
    std::vector<PartitionId> partitions;
  };
  using Update =
      std::variant<Fetched, CaughtUp, Assigned, Revoked, Lost, core::CommitOutcome, core::SourceState>;

  /// Throws ConfigError.
  Source(Route route, const Properties& properties, std::size_t prefetch_bytes, WakeFn wake);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  /// Waits only while it takes new partitions. Throws std::runtime_error if the consumer has failed for good.
  std::optional<Update> poll(SteadyTime now);

  /// The outcomes of these two come through `poll`.
  void commit(const core::Commit& commit, SteadyTime now);
  void survey(core::DescribeSource survey) { source_state_fetcher_.start(survey); }
  void pause(PartitionId partition);
  void resume(PartitionId partition);
  void seek(PartitionId partition, Offset to);
  /// Gives up the revoked partitions, if there are any.
  void release(SteadyTime now);
  [[nodiscard]] bool joining(SteadyTime now) const { return rebalance_detector_.joining(now); }

  /// Nothing while it is in doubt.
  [[nodiscard]] std::optional<Membership> membership(SteadyTime now) const;
  /// As of its last fetch.
  [[nodiscard]] OffsetRange extent(PartitionId partition) const;
  [[nodiscard]] std::uint64_t joins() const { return rebalance_detector_.joins(); }

  /// Takes no more partitions.
  void decline_assignments() { declining_ = true; }
  /// Begins to leave the group. Keep polling, and releasing, until `has_left`.
  void leave();
  [[nodiscard]] bool has_left() const { return rd_kafka_consumer_closed(client_.get()) != 0; }

 private:
  struct Cursor {
    Offset next;
    bool known = false;  ///< Rather than wherever the log begins.
    bool paused = false;
    bool flowing = false;  ///< librdkafka has handed out a record since it was last put somewhere.
  };

  Client make_consumer(const Properties& properties, std::size_t prefetch_bytes);
  std::optional<Update> on_message(const rd_kafka_message_t& message);
  std::optional<Update> on_rebalance(rd_kafka_event_t& event, SteadyTime now);
  std::optional<Update> on_offer(std::vector<PartitionId> partitions, SteadyTime now);
  Update on_revoke(std::span<const PartitionId> partitions, SteadyTime now);
  std::optional<Update> take_assignment(SteadyTime now);
  bool awaits_last_owner(const Assigned& assigned, SteadyTime now);
  std::optional<Assigned> prepare(rd_kafka_topic_partition_list_t& list);
  void find_store_partitions(Assigned& assigned);
  /// Returns what retention took on the way.
  OffsetRange advance(PartitionId partition, Offset to);
  std::optional<Update> on_end(rd_kafka_event_t& event);
  std::optional<Update> past_marker();
  core::CommitOutcome on_commit(rd_kafka_event_t& event);
  [[nodiscard]] bool cooperative() const;
  [[nodiscard]] PartitionList list_of(std::span<const PartitionId> partitions) const;

  Route route_;
  WakeFn wake_;
  bool tells_log_end_;  ///< Asking takes several locks for each record.

  RebalanceDetector rebalance_detector_;
  Client client_;
  EventQueue event_queue_;
  SourceStateFetcher source_state_fetcher_;
  std::map<PartitionId, Cursor> positions_;
  std::optional<std::vector<PartitionId>> offered_;
  std::optional<std::vector<PartitionId>> revoked_;
  SteadyTime prepare_at_{};
  std::map<PartitionId, std::int64_t> drain_heartbeat_;  ///< Of the offered partitions, as last read.
  SteadyTime drain_heartbeat_seen_at_{};
  bool commit_put_off_ = false;
  bool declining_ = false;
  bool ever_assigned_ = false;
};

}  // namespace tarry::kafka
