#pragma once

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "engine/core/fence.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/join_watch.hpp"
#include "engine/kafka/surveyor.hpp"

namespace tarry::kafka {

/// One route's member of its consumer group. For one thread, which must call `poll` at least once in
/// every `max.poll.interval.ms`.
class Source {
 public:
  struct Fetched {
    core::PartitionId partition;
    core::Record record;
    core::Offset log_end;
    /// The log ends before where we were: it was truncated or recreated, and this record starts anew.
    bool log_restarted;
    core::OffsetRange expired;  ///< Deleted before we could read it. Usually empty.
  };
  /// A partition can end in offsets that hold no record, such as a transaction's marker.
  struct CaughtUp {
    core::PartitionId partition;
    core::Offset end;
    core::OffsetRange expired;
  };
  struct Assigned {
    std::map<core::PartitionId, std::optional<core::Checkpoint>> starts;
    std::int32_t target_partitions = 0;  ///< Counted just now if the route has partition order, or 0.
  };
  /// The group waits until `release` is called.
  struct Revoked {
    std::vector<core::PartitionId> partitions;
  };
  /// They are released already.
  struct Lost {
    std::vector<core::PartitionId> partitions;
  };
  using Update = std::variant<Fetched, CaughtUp, Assigned, Revoked, Lost, core::CommitOutcome, core::Census>;

  /// Throws ConfigError.
  Source(Route route, const Properties& properties, std::size_t prefetch_bytes, Doorbell doorbell);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  /// Waits only while it takes new partitions. Throws std::runtime_error if the consumer has failed for good.
  std::optional<Update> poll(core::SteadyTime now);

  /// The outcomes of these two come through `poll`.
  void commit(const core::Commit& commit, core::SteadyTime now);
  void survey(core::Survey survey) { surveyor_.start(survey); }
  void pause(core::PartitionId partition);
  void resume(core::PartitionId partition);
  void seek(core::PartitionId partition, core::Offset to);
  /// Gives up the revoked partitions, if there are any.
  void release(core::SteadyTime now);
  [[nodiscard]] bool joining(core::SteadyTime now) const { return join_watch_.joining(now); }

  /// Nothing while it is in doubt.
  [[nodiscard]] std::optional<Membership> membership(core::SteadyTime now) const;
  /// As of its last fetch.
  [[nodiscard]] core::OffsetRange extent(core::PartitionId partition) const;
  [[nodiscard]] std::uint64_t joins() const { return join_watch_.joins(); }

  /// Takes no more partitions.
  void decline_assignments() { declining_ = true; }
  /// Begins to leave the group. Keep polling, and releasing, until `has_left`.
  void leave();
  [[nodiscard]] bool has_left() const { return rd_kafka_consumer_closed(client_.get()) != 0; }

 private:
  struct Cursor {
    core::Offset next;
    bool known = false;  ///< Rather than wherever the log begins.
    bool paused = false;
    bool flowing = false;  ///< librdkafka has handed out a record since it was last put somewhere.
  };

  Client make_consumer(const Properties& properties, std::size_t prefetch_bytes);
  std::optional<Update> on_message(const rd_kafka_message_t& message);
  std::optional<Update> on_rebalance(rd_kafka_event_t& event, core::SteadyTime now);
  std::optional<Update> on_offer(std::vector<core::PartitionId> partitions, core::SteadyTime now);
  Update on_revoke(std::span<const core::PartitionId> partitions, core::SteadyTime now);
  std::optional<Update> take_assignment(core::SteadyTime now);
  bool awaits_last_owner(const Assigned& assigned, core::SteadyTime now);
  std::optional<Assigned> prepare(rd_kafka_topic_partition_list_t& list);
  void find_shelves(Assigned& assigned);
  /// Returns what retention took on the way.
  core::OffsetRange advance(core::PartitionId partition, core::Offset to);
  std::optional<Update> on_end(rd_kafka_event_t& event);
  std::optional<Update> past_marker();
  core::CommitOutcome on_commit(rd_kafka_event_t& event);
  [[nodiscard]] bool cooperative() const;
  [[nodiscard]] PartitionList list_of(std::span<const core::PartitionId> partitions) const;

  Route route_;
  Doorbell doorbell_;
  bool tells_log_end_;  ///< Asking takes several locks for each record.

  JoinWatch join_watch_;
  Client client_;
  Inbox inbox_;
  Surveyor surveyor_;
  std::map<core::PartitionId, Cursor> positions_;
  std::optional<std::vector<core::PartitionId>> offered_;
  std::optional<std::vector<core::PartitionId>> revoked_;
  core::SteadyTime prepare_at_{};
  std::map<core::PartitionId, std::int64_t> lingering_;  ///< Of the offered partitions, as last read.
  core::SteadyTime lingering_seen_at_{};
  bool commit_put_off_ = false;
  bool declining_ = false;
  bool ever_assigned_ = false;
};

}  // namespace tarry::kafka
