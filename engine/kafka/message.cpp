#include "engine/kafka/message.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

namespace tarry::kafka {
namespace {

// The end of the year 9999. Later timestamps are clamped to it, so that arithmetic on them cannot overflow.
constexpr std::int64_t max_timestamp_ms = 253'402'300'799'999;

constexpr std::size_t usual_added_headers = 2;

BytesView to_bytes(const void* data, std::size_t size) {
  if (data == nullptr) return std::nullopt;
  return std::string_view{static_cast<const char*>(data), size};
}

rd_kafka_vu_t bytes_field(rd_kafka_vtype_t type, BytesView bytes) {
  if (!bytes) return {type, {.mem = {nullptr, 0}}};
  return {type, {.mem = {const_cast<char*>(bytes->data()), bytes->size()}}};  // librdkafka only reads it.
}

}  // namespace

RecordView to_view(const rd_kafka_message_t& message, std::vector<HeaderView>& headers) {
  RecordView record{
      .offset = {message.offset},
      .key = to_bytes(message.key, message.key_len),
      .value = to_bytes(message.payload, message.len),
  };
  if (const std::int64_t ms = rd_kafka_message_timestamp(&message, nullptr); ms >= 0) {
    record.timestamp = WallTime{std::chrono::milliseconds{std::min(ms, max_timestamp_ms)}};
  }
  rd_kafka_headers_t* parsed = nullptr;
  if (const auto error = rd_kafka_message_headers(&message, &parsed); error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    record.has_damaged_headers = error != RD_KAFKA_RESP_ERR__NOENT;
    return record;
  }
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  headers.clear();
  while (rd_kafka_header_get_all(parsed, headers.size(), &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR)
    headers.push_back({name, to_bytes(value, size)});
  record.headers = headers;
  return record;
}

Record to_record(const rd_kafka_message_t& message) {
  std::vector<HeaderView> headers;
  return copy_of(to_view(message, headers));
}

Headers to_headers(const std::vector<Header>& headers) {
  Headers result{rd_kafka_headers_new(headers.size() + usual_added_headers)};
  for (const auto& [name, value] : headers) add_header(*result, name, value);
  return result;
}

Headers to_headers(const PackedRecord& record) {
  Headers result{rd_kafka_headers_new(record.header_count() + usual_added_headers)};
  record.for_each_header([&](const HeaderView& header) { add_header(*result, header.name, header.value); });
  return result;
}

void add_header(rd_kafka_headers_t& headers, std::string_view name, BytesView value) {
  const std::span<const char> bytes = value ? *value : std::string_view{};
  rd_kafka_header_add(&headers, std::span{name}.data(), std::ssize(name), bytes.data(), std::ssize(bytes));
}

Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, BytesView key, BytesView value, Headers headers,
              std::int64_t timestamp_ms, void* opaque, PartitionId partition) {
  const std::array fields{
      rd_kafka_vu_t{RD_KAFKA_VTYPE_RKT, {.rkt = &topic}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_PARTITION, {.i32 = static_cast<std::int32_t>(partition)}},
      bytes_field(RD_KAFKA_VTYPE_KEY, key),
      bytes_field(RD_KAFKA_VTYPE_VALUE, value),
      rd_kafka_vu_t{RD_KAFKA_VTYPE_HEADERS, {.headers = headers.get()}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = timestamp_ms}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_OPAQUE, {.ptr = opaque}},
  };
  Error error{rd_kafka_produceva(&client, fields.data(), fields.size())};
  if (!error) std::ignore = headers.release();  // The message owns them now.
  return error;
}

}  // namespace tarry::kafka
