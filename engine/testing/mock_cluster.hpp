#pragma once

#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <future>

#include "engine/kafka/client.hpp"
#include "engine/kafka/message.hpp"
#include "tarry/engine.hpp"

namespace tarry {

/// A fixture for tests that run the engine in real time. It starts librdkafka's mock cluster on loopback,
/// with the topics "in" and "out" of one partition each.
class MockClusterTest : public testing::Test {
 protected:
  static constexpr int timeout_ms = 60'000;
  static constexpr std::int16_t produce_api = 0;

  MockClusterTest() {
    for (const char* topic : {"in", "out"}) rd_kafka_mock_topic_create(mock.get(), topic, 1, 1);
    const kafka::PartitionList target = partition_at("out", 0);
    rd_kafka_assign(consumer.get(), target.get());
  }

  /// A list with the topic's only partition, at this offset.
  static kafka::PartitionList partition_at(const char* topic, std::int64_t offset) {
    kafka::PartitionList list = kafka::make_partition_list();
    rd_kafka_topic_partition_list_add(list.get(), topic, 0)->offset = offset;
    return list;
  }

  /// Runs the engine on another thread while `body` runs, and then stops it.
  static void while_running(Engine& engine, auto body) {
    std::future<void> running = std::async(std::launch::async, [&] { engine.run(); });
    EXPECT_NO_THROW(body());
    engine.stop();
    running.get();
  }

  /// Writes a record to "in", and waits for its acknowledgement.
  void write(const Record& record) {
    const kafka::Topic topic{rd_kafka_topic_new(producer.get(), "in", nullptr)};
    ASSERT_FALSE(kafka::produce(*producer, *topic, record.key, record.value,
                                kafka::to_headers(record.headers), 0, nullptr));
    ASSERT_EQ(rd_kafka_flush(producer.get(), timeout_ms), RD_KAFKA_RESP_ERR_NO_ERROR);
  }

  /// The next record of "out". On a timeout or an error, its value is "nothing arrived".
  Record read() {
    const kafka::Message message{rd_kafka_consumer_poll(consumer.get(), timeout_ms)};
    if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR) return {.value = "nothing arrived"};
    return kafka::to_record(*message);
  }

  /// The offset that the route from "in" has committed.
  std::int64_t committed_offset() {
    const kafka::PartitionList list = partition_at("in", RD_KAFKA_OFFSET_INVALID);
    rd_kafka_committed(consumer.get(), list.get(), timeout_ms);
    return list->elems->offset;
  }

  void fail_next_produce(rd_kafka_resp_err_t error) {
    rd_kafka_mock_push_request_errors(mock.get(), produce_api, 1, error);
  }

  kafka::Client mock_owner = kafka::make_client(RD_KAFKA_PRODUCER, kafka::make_conf({{"log_level", "3"}}));
  Handle<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> mock{
      rd_kafka_mock_cluster_new(mock_owner.get(), 1)};
  std::string brokers = rd_kafka_mock_cluster_bootstraps(mock.get());
  kafka::Client producer =
      kafka::make_client(RD_KAFKA_PRODUCER, kafka::make_conf({{"bootstrap.servers", brokers}}));
  kafka::Client consumer = kafka::make_client(
      RD_KAFKA_CONSUMER,
      kafka::make_conf(
          {{"bootstrap.servers", brokers}, {"group.id", "tarry.in"}, {"enable.auto.commit", "false"}}));
};

}  // namespace tarry
