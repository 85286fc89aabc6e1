#include "bench/builtin_candidates.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "tarry/engine.hpp"

namespace tarry::bench {
namespace {

/// A record stays in the producer's queue until its report is taken, so a full queue would block for ever.
void take_reports(rd_kafka_t& producer) {
  rd_kafka_poll(&producer, 0);
  while (rd_kafka_outq_len(&producer) > 50'000) rd_kafka_poll(&producer, 1);
}

}  // namespace

void run_copy_loop(const std::string& brokers, const std::string& from, const std::string& to,
                   bool acknowledged) {
  kafka::Conf conf = kafka::make_conf({{"bootstrap.servers", brokers},
                                       {"group.id", from},
                                       {"auto.offset.reset", "earliest"},
                                       {"socket.nagle.disable", "true"}});
  // By default the consumer idles for a second whenever its queue is full. The result is ignored, because
  // librdkafka has this property only from version 2.2.
  rd_kafka_conf_set(conf.get(), "fetch.queue.backoff.ms", "10", nullptr, 0);
  // Tarry's limits on the prefetch spare this loop many page faults.
  if (acknowledged)
    kafka::set_properties(*conf, {{"queued.min.messages", "16384"}, {"max.partition.fetch.bytes", "262144"}});
  const kafka::Client consumer = kafka::make_client(RD_KAFKA_CONSUMER, std::move(conf));
  conf = kafka::make_conf({{"bootstrap.servers", brokers},
                           {"enable.idempotence", "true"},
                           {"partitioner", "murmur2_random"},
                           {"socket.nagle.disable", "true"},
                           {"linger.ms", "10"}});
  if (acknowledged)
    rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t*, void*) {});
  const kafka::Client producer = kafka::make_client(RD_KAFKA_PRODUCER, std::move(conf));
  const kafka::Topic target{rd_kafka_topic_new(producer.get(), to.c_str(), nullptr)};
  const kafka::PartitionList topics = kafka::make_partition_list();
  rd_kafka_topic_partition_list_add(topics.get(), from.c_str(), RD_KAFKA_PARTITION_UA);
  rd_kafka_poll_set_consumer(consumer.get());
  rd_kafka_subscribe(consumer.get(), topics.get());

  const std::string source_header = from + "/11/123456";
  for (std::uint64_t polls = 1;; ++polls) {
    if (acknowledged && polls % 128 == 0) take_reports(*producer);
    const kafka::Message message{rd_kafka_consumer_poll(consumer.get(), 1000)};
    if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    rd_kafka_headers_t* headers = nullptr;
    rd_kafka_message_detach_headers(message.get(), &headers);
    if (acknowledged) {
      kafka::add_header(*headers, "tarry-source", source_header);
      kafka::add_header(*headers, "tarry-timestamp", "1234567890123");
    }
    const std::array fields{
        rd_kafka_vu_t{RD_KAFKA_VTYPE_RKT, {.rkt = target.get()}},
        rd_kafka_vu_t{RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY | RD_KAFKA_MSG_F_BLOCK}},
        rd_kafka_vu_t{RD_KAFKA_VTYPE_KEY, {.mem = {message->key, message->key_len}}},
        rd_kafka_vu_t{RD_KAFKA_VTYPE_VALUE, {.mem = {message->payload, message->len}}},
        rd_kafka_vu_t{RD_KAFKA_VTYPE_HEADERS, {.headers = headers}},
    };
    kafka::require(kafka::Error{rd_kafka_produceva(producer.get(), fields.data(), fields.size())},
                   "copy a record");
  }
}

void run_handler_engine(const std::string& brokers, const std::string& from) {
  std::array<std::atomic<std::int64_t>, 1000> next_offsets{};
  Engine engine{brokers};
  engine.route({.from = from, .to = "handler:work", .group = from, .concurrency = handler_concurrency});
  engine.handler("work", [&](const Message& message) {
    const std::string key{message.key.value_or("").substr(sizeof "key-" - 1)};
    if (next_offsets.at(std::stoul(key)).exchange(message.offset + 1) > message.offset) std::abort();
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
  });
  engine.run();
}

}  // namespace tarry::bench
