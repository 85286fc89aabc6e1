#pragma once

// librdkafka knows leader epochs from version 2.1 on. Before that, no record has one.

#include <librdkafka/rdkafka.h>

#include <optional>

#include "engine/base/checkpoint.hpp"
#include "engine/kafka/newer_api.hpp"

namespace tarry::kafka {

inline bool has_leader_epochs() { return rd_kafka_version() >= 0x02010000; }

inline std::optional<LeaderEpoch> leader_epoch_of(const rd_kafka_message_t& message) {
  static auto* const read =
      find_function<std::int32_t(const rd_kafka_message_t*)>("rd_kafka_message_leader_epoch");
  const std::int32_t epoch = read != nullptr ? read(&message) : -1;
  return epoch >= 0 ? std::optional{LeaderEpoch{epoch}} : std::nullopt;
}

/// A seek to an offset with an epoch goes back to where the leader's log parts from the one that was read.
inline void set_leader_epoch(rd_kafka_topic_partition_t& position, LeaderEpoch epoch) {
  static auto* const write = find_function<void(rd_kafka_topic_partition_t*, std::int32_t)>(
      "rd_kafka_topic_partition_set_leader_epoch");
  if (write != nullptr) write(&position, static_cast<std::int32_t>(epoch));
}

}  // namespace tarry::kafka
