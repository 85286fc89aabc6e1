#pragma once

#include "sim/base/record.hpp"
#include "sim/client/client.hpp"

// Converts between librdkafka's messages and the simulator's records.
namespace tarry::sim::client {

/// Copies a consumed message.
Record to_record(const rd_kafka_message_t& message);

/// Queues a record, and returns null on success. The value is not copied, so the record must live until its
/// delivery report, which carries `opaque`.
Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, const Record& record,
              std::chrono::milliseconds timestamp, void* opaque);

}  // namespace tarry::sim::client
