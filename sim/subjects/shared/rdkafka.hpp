#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "tarry/config.hpp"

// Owning handles and small helpers for librdkafka's C API, which the recipes and the reference subjects
// share.
namespace tarry::shared {

using Client = std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)>;
using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;
using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;
using WallTime = std::chrono::sys_time<Duration>;

Properties with_overrides(Properties properties, const Properties& overrides);

/// `set_callbacks` may complete the configuration. Throws ConfigError.
Client make_client(rd_kafka_type_t type, const Properties& properties,
                   const std::function<void(rd_kafka_conf_t*)>& set_callbacks = {});

PartitionList one_partition(const std::string& topic, std::int32_t partition);

WallTime timestamp_of(const rd_kafka_message_t& message);

/// Queues a copy of the record for `topic`, and returns whether the producer took it. The delivery report has
/// `opaque` in its `_private`.
bool produce(rd_kafka_t& client, const std::string& topic, const rd_kafka_message_t& message,
             bool with_key_and_headers, void* opaque);

}  // namespace tarry::shared
