#include "sim/client/message.hpp"

#include <array>
#include <tuple>

namespace tarry::sim::client {
namespace {

Bytes copy_of(const void* data, std::size_t size) {
  return data == nullptr ? Bytes{} : Bytes{std::in_place, static_cast<const char*>(data), size};
}

// librdkafka takes mutable pointers, but only reads through them.
char* data_of(const Bytes& bytes) { return bytes ? const_cast<char*>(bytes->data()) : nullptr; }
std::size_t size_of(const Bytes& bytes) { return bytes ? bytes->size() : 0; }

}  // namespace

Record to_record(const rd_kafka_message_t& message) {
  Record record{.offset = message.offset,
                .key = copy_of(message.key, message.key_len),
                .value = copy_of(message.payload, message.len)};
  const std::chrono::milliseconds timestamp{rd_kafka_message_timestamp(&message, nullptr)};
  if (timestamp.count() >= 0) record.timestamp = WallTime{std::min(timestamp, latest_timestamp)};

  rd_kafka_headers_t* headers = nullptr;
  const bool has_headers = rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR;
  for (std::size_t index = 0; has_headers && index < rd_kafka_header_cnt(headers); ++index) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, index, &name, &value, &size);
    record.headers.push_back({name, copy_of(value, size)});
  }
  return record;
}

Error produce(rd_kafka_t& client, rd_kafka_topic_t& topic, const Record& record,
              std::chrono::milliseconds timestamp, void* opaque) {
  Handle<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{rd_kafka_headers_new(record.headers.size())};
  for (const auto& [name, value] : record.headers) {
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), data_of(value),
                        value ? std::ssize(*value) : 0);
  }
  const std::array fields{
      rd_kafka_vu_t{RD_KAFKA_VTYPE_RKT, {.rkt = &topic}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_KEY, {.mem = {data_of(record.key), size_of(record.key)}}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_VALUE, {.mem = {data_of(record.value), size_of(record.value)}}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_HEADERS, {.headers = headers.get()}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = timestamp.count()}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_OPAQUE, {.ptr = opaque}},
  };
  Error error{rd_kafka_produceva(&client, fields.data(), fields.size())};
  if (!error) std::ignore = headers.release();  // The message owns them now.
  return error;
}

}  // namespace tarry::sim::client
