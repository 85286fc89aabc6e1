#pragma once

#include <string>
#include <vector>

#include "engine/base/packed_record.hpp"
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

/// The view is valid for as long as the message exists and `headers`, which it fills, is left alone.
RecordView to_view(const rd_kafka_message_t& message, std::vector<HeaderView>& headers);
Record to_record(const rd_kafka_message_t& message);

Headers to_headers(const std::vector<Header>& headers);
Headers to_headers(const PackedRecord& record);
void add_header(rd_kafka_headers_t& headers, std::string_view name, BytesView value);

/// Queues a record in the producer. The value is not copied, and must stay alive until the delivery report,
/// which carries `opaque`. A `timestamp_ms` of zero means the current time. Returns null on success.
Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, BytesView key, BytesView value, Headers headers,
              std::int64_t timestamp_ms, void* opaque,
              PartitionId partition = PartitionId{RD_KAFKA_PARTITION_UA});

}  // namespace tarry::kafka
