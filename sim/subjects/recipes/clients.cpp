#include "sim/subjects/recipes/clients.hpp"

#include <future>

namespace tarry::recipes {
namespace {

using shared::make_client;
using shared::one_partition;
using shared::produce;
using shared::with_overrides;

constexpr int timeout_ms = 6000;

/// Gives each send's result to the thread that waits for it. Runs on librdkafka's background thread.
void report_deliveries(rd_kafka_t* /*client*/, rd_kafka_event_t* event, void* /*opaque*/) {
  while (const rd_kafka_message_t* report = rd_kafka_event_message_next(event)) {
    const std::unique_ptr<std::promise<bool>> waiter{static_cast<std::promise<bool>*>(report->_private)};
    if (waiter) waiter->set_value(report->err == RD_KAFKA_RESP_ERR_NO_ERROR);
  }
  rd_kafka_event_destroy(event);
}

void report_in_background(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_DR);
  rd_kafka_conf_set_background_event_cb(conf, report_deliveries);
}

}  // namespace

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
                                                                 {"message.timeout.ms", "5000"}}),
                          report_in_background)} {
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
