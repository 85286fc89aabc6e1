#pragma once

#include <optional>
#include <string>

#include "sim/receivers/amqp_wire.hpp"

namespace tarry::sim::receivers {

/// What a test does to a real RabbitMQ on loopback, beside publishing. Its calls throw std::runtime_error.
class RabbitClient {
 public:
  struct Taken {
    Arrival arrival;
    std::string routing_key;
    bool persistent;
  };

  explicit RabbitClient(int port);

  /// A durable queue and a durable topic exchange, both of this name. A full one nacks every message.
  void declare(const std::string& name, bool full = false);
  /// Binds that queue to that exchange for every routing key, or removes the binding.
  void bind(const std::string& name, bool bound);
  /// Nothing if the queue is empty.
  std::optional<Taken> take(const std::string& name);

 private:
  void check() const;

  Handle<amqp_connection_state_t_, amqp_destroy_connection> state_{amqp_new_connection()};
};

}  // namespace tarry::sim::receivers
