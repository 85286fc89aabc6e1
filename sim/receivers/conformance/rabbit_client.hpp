#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/receivers/amqp_wire.hpp"

namespace tarry::sim::receivers {

/// A client with which tests set up queues on a real RabbitMQ at 127.0.0.1, and read what was published to
/// them. Every call blocks, and throws std::runtime_error on failure.
class RabbitClient {
 public:
  struct QueuedMessage {
    Arrival arrival;
    std::string routing_key;
    bool persistent;
    std::vector<std::string> header_names;  ///< As the broker holds them, and so still escaped.
  };

  explicit RabbitClient(int port);

  /// Declares a durable queue and a durable topic exchange, both with this name. A `full` queue nacks every
  /// message.
  void declare(const std::string& name, bool full = false);
  /// Binds that queue to that exchange for every routing key, or removes the binding.
  void bind(const std::string& name, bool bound);
  /// Removes the queue's first message and returns it. Empty if the queue is empty.
  std::optional<QueuedMessage> take(const std::string& name);

 private:
  void check() const;

  Handle<amqp_connection_state_t_, amqp_destroy_connection> state_{amqp_new_connection()};
};

}  // namespace tarry::sim::receivers
