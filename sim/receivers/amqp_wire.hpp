#pragma once

#include <amqp.h>

#include <optional>
#include <string>
#include <string_view>

#include "sim/base/handle.hpp"
#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

inline std::string_view text_of(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

/// Makes no copy. rabbitmq-c takes a mutable pointer, but only reads through it.
inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

/// Reads and writes AMQP 0-9-1 frames on the server's end of a simulated socket, with rabbitmq-c's codec. It
/// never blocks. The socket must outlive it.
class AmqpWire {
 public:
  static constexpr int frame_max = 131'072;
  /// The frame type that rabbitmq-c reports for the "AMQP" header with which a client opens a connection.
  static constexpr std::uint8_t protocol_header = 'A';

  explicit AmqpWire(Socket& socket) : socket_{&socket} {}

  /// The next frame, if all of it has arrived. Its pointers are valid until the next call. Throws
  /// HarnessError if the input is not valid AMQP.
  std::optional<amqp_frame_t> receive();

  void send(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    send_method(channel, method, &arguments);
  }
  /// Sends a message's header and body frames. `properties` are still encoded, as the publisher sent them.
  void send_content(amqp_channel_t channel, std::string_view properties, std::string_view body);
  void send_heartbeat() { send_frame(AMQP_FRAME_HEARTBEAT, 0, ""); }

 private:
  void send_method(amqp_channel_t channel, amqp_method_number_t method, void* arguments);
  void send_frame(std::uint8_t type, amqp_channel_t channel, std::string_view payload);

  Socket* socket_;
  Handle<amqp_connection_state_t_, amqp_destroy_connection> decoder_{amqp_new_connection()};
};

/// Turns an AMQP message back into the record and the record id that the sink made it from. Leaves `sender`
/// null.
Arrival to_arrival(const amqp_basic_properties_t& properties, std::string body);

}  // namespace tarry::sim::receivers
