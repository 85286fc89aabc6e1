#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "sim/subjects/shared/rdkafka.hpp"

namespace tarry::reference {

using shared::Message;
using Batch = std::vector<Message>;

/// A member of the route's group that hands out the source's records as they become due. It keeps polling
/// while they wait, so a long delay does not cost it its place in the group. Not thread-safe.
class Consumer {
 public:
  /// Throws ConfigError.
  Consumer(const Properties& properties, const Route& route);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  /// Commits what is finished, and leaves the group.
  ~Consumer();

  /// Returns up to `limit` due records, each partition's in order, or none after a short wait. Partitions are
  /// revoked only during this call, so finish its records before you call it again.
  Batch poll_due(std::size_t limit);
  void mark_finished(const rd_kafka_message_t& record);
  /// Commits the finished records. If the group refuses, each poll and the next revocation try again.
  void commit();

  // For a transaction, which commits the offsets itself.
  [[nodiscard]] shared::PartitionList offsets_after(const Batch& batch) const;
  [[nodiscard]] std::string member_id() const;
  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  using Offsets = std::map<std::int32_t, std::int64_t>;
  struct Queue {
    std::deque<Message> records;
    std::int64_t next_offset = 0;
    bool paused = false;
  };

  static void on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t event,
                           rd_kafka_topic_partition_list_t* partitions, void* self);
  void subscribe();
  void revoke(const rd_kafka_topic_partition_list_t& partitions);
  void look_for_new_partitions();
  void read(std::chrono::milliseconds timeout);
  void set_paused(std::int32_t partition, bool paused);
  /// When the queue's first record is due, or never if it is empty.
  [[nodiscard]] shared::WallTime due_time(const Queue& queue) const;
  /// The queue whose first record is due soonest, or null if there is no queue.
  Queue* next_queue();
  [[nodiscard]] shared::PartitionList to_list(const Offsets& offsets) const;

  std::string topic_;
  Duration delay_;
  std::chrono::milliseconds refresh_interval_;  ///< Not positive if the user wants no refresh.
  std::chrono::steady_clock::time_point refresh_at_{};
  shared::Client client_;
  std::map<std::int32_t, Queue> queues_;  ///< By partition.
  Offsets uncommitted_;
};

}  // namespace tarry::reference
