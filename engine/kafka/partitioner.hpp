#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <functional>

namespace tarry::kafka {

/// Watches a producer's partitioner, the only place where it says how many partitions it knows of.
class PartitionerWatch {
 public:
  /// Called on any thread, with the opaque of the message that is being placed.
  using Observer = std::function<void(std::int32_t partitions, void* message)>;

  explicit PartitionerWatch(Observer observer) : observer_{std::move(observer)} {}

  /// Wraps the partitioner that `conf` names. This must outlive the client, and not move.
  void attach(rd_kafka_conf_t& conf);

 private:
  static std::int32_t place(const rd_kafka_topic_t* topic, const void* key, std::size_t size,
                            std::int32_t partitions, void* watch, void* message);

  Observer observer_;
  decltype(&place) partitioner_ = nullptr;
};

}  // namespace tarry::kafka
