#include "sim/subjects/recipes/clients.hpp"

#include <array>
#include <future>

namespace tarry::recipes {
namespace {

using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;

constexpr int timeout_ms = 6000;

PartitionList one_partition(const std::string& topic, std::int32_t partition,
                            std::int64_t offset = RD_KAFKA_OFFSET_INVALID) {
  PartitionList list{rd_kafka_topic_partition_list_new(1), rd_kafka_topic_partition_list_destroy};
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  return list;
}

/// Gives each send's result to the thread that waits for it. Runs on librdkafka's background thread.
void report_deliveries(rd_kafka_t* /*client*/, rd_kafka_event_t* event, void* /*opaque*/) {
  while (const rd_kafka_message_t* report = rd_kafka_event_message_next(event)) {
    const std::unique_ptr<std::promise<bool>> waiter{static_cast<std::promise<bool>*>(report->_private)};
    if (waiter) waiter->set_value(report->err == RD_KAFKA_RESP_ERR_NO_ERROR);
  }
  rd_kafka_event_destroy(event);
}

Client make_client(rd_kafka_type_t type, const Properties& properties) {
  std::array<char, 512> error{};
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set_log_cb(conf, nullptr);
  for (const auto& [name, value] : properties) {
    rd_kafka_conf_set(conf, name.c_str(), value.c_str(), error.data(), error.size());
  }
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR);
    rd_kafka_conf_set_background_event_cb(conf, report_deliveries);
  }
  Client client{rd_kafka_new(type, conf, error.data(), error.size()), rd_kafka_destroy};
  if (client) return client;
  rd_kafka_conf_destroy(conf);
  throw ConfigError{error.data()};
}

Properties with_overrides(Properties properties, const Properties& overrides) {
  for (const auto& [name, value] : overrides) properties[name] = value;
  return properties;
}

rd_kafka_vu_t bytes_field(rd_kafka_vtype_t type, void* data, std::size_t size) {
  return {type, {.mem = {data, size}}};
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

}  // namespace

WallTime timestamp_of(const rd_kafka_message_t& message) {
  return WallTime{std::chrono::milliseconds{rd_kafka_message_timestamp(&message, nullptr)}};
}

Consumer::Consumer(Properties properties, const Route& route, const char* offset_reset)
    : topic_{route.from},
      client_{make_client(RD_KAFKA_CONSUMER,
                          with_overrides(std::move(properties), {{"group.id", route.group},
                                                                 {"enable.auto.commit", "false"},
                                                                 {"auto.offset.reset", offset_reset}}))} {
  rd_kafka_poll_set_consumer(client_.get());
  rd_kafka_subscribe(client_.get(), one_partition(topic_, RD_KAFKA_PARTITION_UA).get());
}

Message Consumer::poll(std::chrono::milliseconds timeout) {
  Message message{rd_kafka_consumer_poll(client_.get(), static_cast<int>(timeout.count())),
                  rd_kafka_message_destroy};
  if (message && message->err != RD_KAFKA_RESP_ERR_NO_ERROR) message.reset();
  return message;
}

void Consumer::pause(std::int32_t partition) {
  rd_kafka_pause_partitions(client_.get(), one_partition(topic_, partition).get());
}

void Consumer::resume(std::int32_t partition) {
  rd_kafka_resume_partitions(client_.get(), one_partition(topic_, partition).get());
}

void Consumer::seek(const rd_kafka_message_t& to) {
  rd_kafka_seek(to.rkt, to.partition, to.offset, timeout_ms);
}

void Consumer::commit(const rd_kafka_message_t& last_done) {
  rd_kafka_commit_message(client_.get(), &last_done, 0);
}

void Consumer::commit_polled() { rd_kafka_commit(client_.get(), nullptr, 0); }

Producer::Producer(Properties properties, const Route& route)
    : topic_{route.to},
      client_{make_client(RD_KAFKA_PRODUCER,
                          with_overrides(std::move(properties), {{"enable.idempotence", "true"},
                                                                 {"partitioner", "murmur2_random"},
                                                                 {"message.timeout.ms", "5000"}}))} {
  rd_kafka_queue_t* reports = rd_kafka_queue_get_main(client_.get());
  rd_kafka_queue_t* background = rd_kafka_queue_get_background(client_.get());
  rd_kafka_queue_forward(reports, background);
  rd_kafka_queue_destroy(reports);
  rd_kafka_queue_destroy(background);
}

Producer::~Producer() { rd_kafka_flush(client_.get(), timeout_ms); }

void Producer::send_value(const rd_kafka_message_t& message) {
  produce(*client_, topic_, message, false, nullptr);
}

bool Producer::forward(const rd_kafka_message_t& message) {
  auto waiter = std::make_unique<std::promise<bool>>();
  std::future<bool> result = waiter->get_future();
  if (!produce(*client_, topic_, message, true, waiter.get())) return false;
  std::ignore = waiter.release();  // report_deliveries deletes it.
  return result.get();
}

}  // namespace tarry::recipes
