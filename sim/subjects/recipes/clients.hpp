#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "sim/subjects/shared/rdkafka.hpp"
#include "tarry/config.hpp"

// A small consumer and producer for the recipes. They wrap librdkafka in the shape of the Java client, for
// which the recipes were written. The constructors throw ConfigError.
namespace tarry::recipes {

using shared::Client;
using shared::Message;
using shared::timestamp_of;
using shared::WallTime;

/// A member of the route's group that reads the route's source and never commits automatically. It leaves the
/// group when it is destroyed.
class Consumer {
 public:
  /// `offset_reset` is the value of `auto.offset.reset`.
  Consumer(Properties properties, const Route& route, const char* offset_reset);

  /// Null if no record came in time.
  Message poll(std::chrono::milliseconds timeout);
  void pause(std::int32_t partition);
  void resume(std::int32_t partition);
  void seek(const rd_kafka_message_t& to);
  /// Commits the offset after this record. Waits for the broker's answer, and ignores a failure.
  void commit(const rd_kafka_message_t& last_done);
  /// As `commit`, for every record that has been polled.
  void commit_polled();

 private:
  std::string topic_;
  Client client_;
};

/// An idempotent producer for the route's target. A send fails if it has not succeeded within five seconds.
class Producer {
 public:
  Producer(Properties properties, const Route& route);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer();

  /// Queues the record's value without its key and headers, and returns at once.
  void send_value(const rd_kafka_message_t& message);
  /// Sends key, value and headers, waits, and returns whether the send succeeded. Any thread may call it.
  bool forward(const rd_kafka_message_t& message);

 private:
  std::string topic_;
  Client client_;
};

}  // namespace tarry::recipes
