#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "tarry/config.hpp"

// The little that the recipes need of librdkafka, shaped like the Java client that they were written for.
namespace tarry::recipes {

using Client = std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)>;
using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;
using WallTime = std::chrono::sys_time<Duration>;

WallTime timestamp_of(const rd_kafka_message_t& message);

/// Subscribed to the route's source, in its group, with no automatic commits. It leaves when destroyed.
class Consumer {
 public:
  Consumer(Properties properties, const Route& route, const char* offset_reset);

  /// Null if no record came in time.
  Message poll(std::chrono::milliseconds timeout);
  void pause(std::int32_t partition);
  void resume(std::int32_t partition);
  void seek(const rd_kafka_message_t& to);
  /// Both wait for the answer, and ignore it.
  void commit(const rd_kafka_message_t& last_done);
  void commit_polled();

 private:
  std::string topic_;
  Client client_;
};

/// Idempotent. A send that has not succeeded within five seconds fails.
class Producer {
 public:
  Producer(Properties properties, const Route& route);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer();

  /// Queues the value alone, and returns at once.
  void send_value(const rd_kafka_message_t& message);
  /// Sends key, value and headers, and waits for the result. Any thread may call it.
  bool forward(const rd_kafka_message_t& message);

 private:
  std::string topic_;
  Client client_;
};

}  // namespace tarry::recipes
