#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/event_queue.hpp"
#include "engine/kafka/fetch_tuner.hpp"

namespace tarry::kafka {

/// A consumer that reads chosen partitions of one topic from chosen offsets, without joining a group or
/// committing. Only one thread may use it.
class AssignedConsumer {
 public:
  /// Says that the consumer has moved forward in a partition, and that `next` is the next offset to read.
  struct Progress {
    std::int32_t partition;
    Offset next;
    /// The record just before `next`, valid until the next `poll`. Null if no record was read.
    const rd_kafka_message_t* message;
  };

  /// Waits up to a second for a connection. `wake` is called when there is something to poll, and must
  /// outlive the consumer. For `idle_wait`, see FetchTuner.
  AssignedConsumer(Conf conf, std::string topic, WakeFn& wake,
                   std::optional<Duration> idle_wait = std::nullopt);
  AssignedConsumer(const AssignedConsumer&) = delete;
  AssignedConsumer& operator=(const AssignedConsumer&) = delete;
  ~AssignedConsumer();

  /// Starts to read a partition at `from`, or starts again if the partition is already being read.
  void start(std::int32_t partition, Offset from);
  /// Seeks, which is cheaper than `start`. Use it only to go forward, and only after the partition has
  /// reported progress.
  void skip_to(std::int32_t partition, Offset to);
  void stop(std::int32_t partition);

  /// The next record or end of a partition, if there is one. It never waits. Throws std::runtime_error if the
  /// client has failed for good.
  std::optional<Progress> poll();
  /// Reports the partitions in which the consumer has passed transaction markers since its last record.
  /// `poll` would report that only after a further long poll.
  std::vector<Progress> skip_transaction_markers();

 private:
  [[nodiscard]] PartitionList list_of(std::int32_t partition, Offset offset) const;

  std::string topic_;
  FetchTuner fetch_tuner_;
  Client client_;
  EventQueue event_queue_;
  Event event_;  ///< Owns the message that `poll` last returned.
  /// The partitions that are being read. The next offset of each is known once it has returned a record.
  std::map<std::int32_t, std::optional<Offset>> positions_;
};

}  // namespace tarry::kafka
