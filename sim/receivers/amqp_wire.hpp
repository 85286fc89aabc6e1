#pragma once

#include <amqp.h>

#include <optional>
#include <string>

#include "sim/base/handle.hpp"
#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

/// The broker's end of an AMQP 0-9-1 connection, as frames. rabbitmq-c encodes and decodes them.
class AmqpWire {
 public:
  static constexpr int frame_max = 131'072;

  explicit AmqpWire(Socket& socket) : socket_{&socket} {}

  /// The next frame, if the whole of one has arrived. It lasts until the next call.
  std::optional<amqp_frame_t> receive();

  void send(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    send_method(channel, method, &arguments);
  }
  /// `properties` are as they came.
  void send_content(amqp_channel_t channel, std::string_view properties, std::string_view body);
  void send_heartbeat() { send_frame(AMQP_FRAME_HEARTBEAT, 0, ""); }

 private:
  void send_method(amqp_channel_t channel, amqp_method_number_t method, void* arguments);
  void send_frame(std::uint8_t type, amqp_channel_t channel, std::string_view payload);

  Socket* socket_;
  Handle<amqp_connection_state_t_, amqp_destroy_connection> decoder_{amqp_new_connection()};
};

/// The record that a message stands for, and its id.
Arrival to_arrival(const amqp_basic_properties_t& properties, std::string body);

}  // namespace tarry::sim::receivers
