#include "sim/subjects/shared/rdkafka.hpp"

#include <array>

namespace tarry::shared {
namespace {

rd_kafka_vu_t bytes_field(rd_kafka_vtype_t type, void* data, std::size_t size) {
  return {type, {.mem = {data, size}}};
}

}  // namespace

Properties with_overrides(Properties properties, const Properties& overrides) {
  for (const auto& [name, value] : overrides) properties[name] = value;
  return properties;
}

Client make_client(rd_kafka_type_t type, const Properties& properties,
                   const std::function<void(rd_kafka_conf_t*)>& set_callbacks) {
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(conf, nullptr);
  for (const auto& [name, value] : properties) {
    rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size());
  }
  if (set_callbacks) set_callbacks(conf);
  Client client{rd_kafka_new(type, conf, error.data(), error.size()), rd_kafka_destroy};
  if (client) return client;
  rd_kafka_conf_destroy(conf);
  throw ConfigError{error.data()};
}

PartitionList one_partition(const std::string& topic, std::int32_t partition) {
  PartitionList list{rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy};
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition);
  return list;
}

WallTime timestamp_of(const rd_kafka_message_t& message) {
  return WallTime{std::chrono::milliseconds{rd_kafka_message_timestamp(&message, nullptr)}};
}

bool produce(rd_kafka_t& client, const std::string& topic, const rd_kafka_message_t& message,
             bool with_key_and_headers, void* opaque) {
  rd_kafka_headers_t* original = nullptr;
  if (with_key_and_headers) rd_kafka_message_headers(&message, &original);
  rd_kafka_headers_t* headers =
      original != nullptr ? rd_kafka_headers_copy(original) : rd_kafka_headers_new(0);
  const std::array fields{
      rd_kafka_vu_t{RD_KAFKA_VTYPE_TOPIC, {.cstr = topic.c_str()}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_HEADERS, {.headers = headers}},
      rd_kafka_vu_t{RD_KAFKA_VTYPE_OPAQUE, {.ptr = opaque}},
      bytes_field(RD_KAFKA_VTYPE_KEY, with_key_and_headers ? message.key : nullptr, message.key_len),
      bytes_field(RD_KAFKA_VTYPE_VALUE, message.payload, message.len),
  };
  rd_kafka_error_t* error = rd_kafka_produceva(&client, fields.data(), fields.size());
  if (error == nullptr) return true;
  rd_kafka_error_destroy(error);
  rd_kafka_headers_destroy(headers);
  return false;
}

}  // namespace tarry::shared
