#include "engine/commands/record_writer.hpp"

#include <fmt/format.h>

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::commands {
namespace {

constexpr int write_timeout_ms = 30'000;

kafka::Client make_producer(const Route& route, const Properties& properties,
                            const std::string& transactional_id) {
  const std::string name = route.name + ".operator";
  kafka::Conf conf = transactional_id.empty()
                         ? kafka::producer_conf(name, {}, properties)
                         : kafka::transactional_conf({.name = name}, transactional_id, properties);
  if (transactional_id.empty())
    kafka::set_properties(*conf, {{"message.timeout.ms", std::to_string(write_timeout_ms)}});
  // A topic that this command has just made may not be known to every broker yet.
  kafka::set_properties(*conf, {{"topic.metadata.propagation.max.ms", "10000"}});
  rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_DR);
  return kafka::make_client(RD_KAFKA_PRODUCER, std::move(conf));
}

}  // namespace

RecordWriter::RecordWriter(const Route& route, const Properties& properties,
                           const std::string& transactional_id)
    : is_transactional_{!transactional_id.empty()},
      client_{make_producer(route, properties, transactional_id)},
      reports_{rd_kafka_queue_get_main(client_.get())} {
  kafka::await_brokers(*client_, route.from);
  if (is_transactional_)
    kafka::require(kafka::Error{rd_kafka_init_transactions(client_.get(), write_timeout_ms)},
                   "begin transactions");
}

void RecordWriter::write(const std::string& topic, PartitionId partition, Record record) {
  if (is_transactional_ && unacknowledged_.empty())
    kafka::require(kafka::Error{rd_kafka_begin_transaction(client_.get())}, "begin a transaction");
  const Record& kept = unacknowledged_.emplace_back(std::move(record));
  const kafka::Topic handle{rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)};
  kafka::require(kafka::produce(*client_, *handle, kept.key, kept.value, kafka::to_headers(kept.headers), 0,
                                nullptr, partition),
                 "write a record");
}

RecordWriter::Written RecordWriter::finish() {
  Written last{};
  for (std::size_t left = unacknowledged_.size(); left > 0;) {
    const kafka::Event event{rd_kafka_queue_poll(reports_.get(), -1)};
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
    for (; const rd_kafka_message_t* message = rd_kafka_event_message_next(event.get()); --left) {
      if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        const bool is_in_doubt =
            !is_transactional_ && rd_kafka_message_status(message) != RD_KAFKA_MSG_STATUS_NOT_PERSISTED;
        throw std::runtime_error{fmt::format(
            "cannot write to {}: {}{}", rd_kafka_topic_name(message->rkt), rd_kafka_err2str(message->err),
            is_in_doubt ? ". The record may have arrived all the same" : "")};
      }
      last = {{message->offset},
              Timestamp{Timestamp::duration{rd_kafka_message_timestamp(message, nullptr)}}};
    }
  }
  if (is_transactional_ && !unacknowledged_.empty())
    kafka::require(kafka::Error{rd_kafka_commit_transaction(client_.get(), write_timeout_ms)},
                   "commit a transaction");
  unacknowledged_.clear();
  return last;
}

}  // namespace tarry::commands
