#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "engine/kafka/client.hpp"

namespace tarry::kafka {

/// What every helper of a schedule route is told.
struct WorkerSettings {
  Route route;
  Properties properties;
  std::size_t prefetch_bytes;
};

/// For a job that has nothing to do until it is rung.
inline constexpr Duration until_woken = std::chrono::hours{24};
/// After so many, a job looks for new requests, and for its end.
inline constexpr int steps_in_a_row = 4096;

/// Reads chosen partitions of one topic from chosen offsets, as a member of no group. For one thread.
class AssignedConsumer {
 public:
  /// A partition has advanced.
  struct Step {
    std::int32_t partition;
    Offset next;
    const rd_kafka_message_t* message;  ///< Null if it passed no record. Lasts until the next `poll`.
  };

  /// Waits a moment for the brokers. The doorbell must outlive it.
  AssignedConsumer(Conf conf, std::string topic, WakeFn& wake);
  AssignedConsumer(const AssignedConsumer&) = delete;
  AssignedConsumer& operator=(const AssignedConsumer&) = delete;
  ~AssignedConsumer();

  /// Whether or not it is being read already.
  void start(std::int32_t partition, Offset from);
  /// Cheaper than `start`, but only forwards, and only once the partition has made a step.
  void skip_to(std::int32_t partition, Offset to);
  void stop(std::int32_t partition);

  /// Never waits. Throws std::runtime_error if the client has failed for good.
  std::optional<Step> poll();
  /// For the partitions whose last offsets were transaction markers, of which `poll` tells only much later.
  std::vector<Step> past_markers();

 private:
  [[nodiscard]] PartitionList list_of(std::int32_t partition, Offset offset) const;

  std::string topic_;
  Client client_;
  EventQueue event_queue_;
  Event event_;
  /// For each partition that is being read, its position if it has yielded a record.
  std::map<std::int32_t, std::optional<Offset>> positions_;
};

}  // namespace tarry::kafka
