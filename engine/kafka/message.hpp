#pragma once

#include <string>

#include "engine/base/record.hpp"
#include "engine/kafka/handles.hpp"

// Conversions between Tarry's records and librdkafka's messages.
namespace tarry::kafka {

/// Views into the message. A null key or value gives an empty view.
inline std::string_view key_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}
inline std::string_view value_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

/// Copies the message. Keeping the message itself would keep its whole Fetch response in memory.
Record to_record(const rd_kafka_message_t& message);

Headers to_headers(const std::vector<Header>& headers);
void add_header(rd_kafka_headers_t& headers, std::string_view name, std::optional<std::string_view> value);

/// Queues a record in the producer, with `headers` in place of the record's own. The value is not copied, and
/// must stay alive until the delivery report, which carries `opaque`. A `timestamp_ms` of zero means the
/// current time. Returns null on success.
Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, const Record& record, Headers headers,
              std::int64_t timestamp_ms, void* opaque,
              PartitionId partition = PartitionId{RD_KAFKA_PARTITION_UA});

}  // namespace tarry::kafka
