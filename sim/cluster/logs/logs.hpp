#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "sim/cluster/leadership.hpp"
#include "sim/cluster/logs/partition_log.hpp"
#include "sim/cluster/logs/producer_state.hpp"
#include "sim/cluster/logs/refused_batches.hpp"
#include "sim/cluster/logs/unstable_appends.hpp"

namespace tarry::sim {

struct TopicPartition {
  std::string topic{};
  std::int32_t index = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

struct LogPartition {
  Leadership leader;
  PartitionLog log{};
  std::map<std::int64_t, ProducerState> producers{};  ///< By producer id.
  UnstableAppends unstable{};
};

struct LogTopic {
  std::string name;
  protocol::Uuid id;
  TopicConfig config;
  std::deque<LogPartition> partitions{};

  [[nodiscard]] std::int32_t partition_count() const { return static_cast<std::int32_t>(partitions.size()); }
  /// Null if there is no such partition.
  LogPartition* find(std::int32_t index) {
    return index >= 0 && index < partition_count() ? &partitions[static_cast<std::size_t>(index)] : nullptr;
  }
};

/// The owner of the topics and their partitions. requests.hpp has the requests that it answers.
///
/// A topic can be deleted whenever a fiber blocks. So a pointer to one, or to a partition, must not be kept
/// across `read` or `await_change`.
class Logs {
 public:
  /// In all topics together. A request for more is refused.
  static constexpr std::int64_t max_partitions = 100'000;

  /// The result of looking for a partition at its leader. The pointers are set only if there is no error.
  struct Lookup {
    Error error = Error::none;
    LogTopic* topic = nullptr;
    LogPartition* partition = nullptr;
  };

  explicit Logs(Brokers& brokers);

  [[nodiscard]] Brokers& brokers() const { return *brokers_; }
  [[nodiscard]] const std::map<std::string, LogTopic, std::less<>>& topics() const { return topics_; }
  [[nodiscard]] std::int64_t partition_count() const { return partition_count_; }
  [[nodiscard]] RefusedBatches& refused_batches() { return refused_batches_; }
  /// Rises whenever a topic is created, grows or is deleted.
  [[nodiscard]] std::uint64_t topics_version() const { return topics_version_; }

  /// These return null if there is none.
  LogTopic* find(std::string_view name);
  LogTopic* find(protocol::Uuid id);
  LogPartition* find(const TopicPartition& partition);
  /// `topic` may be null. `leader_epoch` is the one that the client believes to be current, or -1.
  static Lookup at_leader(LogTopic* topic, std::int32_t index, BrokerId broker,
                          std::int32_t leader_epoch = -1);

  LogTopic& create(const std::string& name, std::int32_t partitions, TopicConfig config);
  void grow(LogTopic& topic, std::int32_t partitions);
  void remove(const LogTopic& topic);
  /// Call this after a broker has stopped or started.
  void move_leaders();

  /// Writes a batch at the end of the log, with no checks, and returns its offset.
  std::int64_t append(const LogTopic& topic, LogPartition& partition, std::string batch);
  void on_commit_decided(const TopicPartition& place, std::int64_t producer);
  /// Ends the producer's transaction in a partition. Returns false if it has to wait for a leader.
  bool write_marker(const TopicPartition& place, protocol::ProducerId producer, bool commit);
  void delete_before(LogTopic& topic, std::int32_t index, std::int64_t offset, Deletion::Cause cause);
  /// Stores what compaction has left of a batch.
  PartitionLog::Entry rewrite(PartitionLog::Entry entry, std::string batch);
  /// The batches as consumers get them. It blocks the fiber, though no virtual time passes.
  std::vector<std::string> read(std::span<const PartitionLog::Entry> entries);
  /// Blocks the fiber until something changes in the broker's partitions. Returns false at the deadline.
  bool await_change(BrokerId broker, Instant deadline);

 private:
  void wake_fetches(BrokerId broker);
  void wake_all_fetches();

  Brokers* brokers_;
  BatchStore store_;
  std::map<std::string, LogTopic, std::less<>> topics_;
  std::map<protocol::Uuid, LogTopic*> by_id_;
  /// If their transactions commit, these batches count as written, like any other that a deletion took.
  std::multimap<TopicPartition, UnstableAppends> unstable_when_deleted_;
  RefusedBatches refused_batches_;
  std::map<BrokerId, WaitQueue> fetches_;
  Random topic_ids_;
  std::int64_t partition_count_ = 0;
  std::uint64_t topics_version_ = 0;
};

}  // namespace tarry::sim
