#pragma once

#include <atomic>
#include <string>

#include "sim/subjects/shared/rdkafka.hpp"

namespace tarry::reference {

/// An idempotent producer for the route's target. It retries a send until the target accepts it or refuses it
/// for good. Not thread-safe.
class Producer {
 public:
  /// Throws ConfigError.
  Producer(const Properties& properties, const Route& route);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;

  /// Queues the record's key, value and headers, and returns whether the producer took them.
  [[nodiscard]] bool try_send(const rd_kafka_message_t& record);
  /// As `try_send`, but throws std::runtime_error.
  void send(const rd_kafka_message_t& record);
  /// Waits until the target has answered every send. Throws std::runtime_error if it refused one.
  void await_acknowledgements();

  /// How many EndTxn requests it has sent since the last call.
  [[nodiscard]] int take_end_txn_count() { return end_txn_requests_.exchange(0); }

  [[nodiscard]] rd_kafka_t* client() const { return client_.get(); }

 private:
  static void on_delivery(rd_kafka_t* client, const rd_kafka_message_t* report, void* opaque);

  std::string topic_;
  rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::atomic<int> end_txn_requests_ = 0;
  shared::Client client_;
};

}  // namespace tarry::reference
