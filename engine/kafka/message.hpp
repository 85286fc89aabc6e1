#pragma once

#include <string>

#include "engine/base/record.hpp"
#include "engine/kafka/handles.hpp"

namespace tarry::kafka {

/// Both are empty for null.
inline std::string_view key_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}
inline std::string_view value_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

/// A copy, because a message keeps the whole Fetch response that it came in alive.
Record to_record(const rd_kafka_message_t& message);

Headers to_headers(const std::vector<Header>& headers);
void add_header(rd_kafka_headers_t& headers, std::string_view name, std::optional<std::string_view> value);

/// Queues a record. Its value is not copied, and must live until the delivery report, which carries `opaque`.
/// A `timestamp_ms` of zero means now. Returns null on success.
Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, const Record& record, Headers headers,
              std::int64_t timestamp_ms, void* opaque);

}  // namespace tarry::kafka
