#pragma once

#include <amqp.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/base/handle.hpp"
#include "engine/sinks/amqp/message.hpp"

namespace tarry::sinks::amqp {

/// The connection is gone, or never came about.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws ConfigError, which repeats no secret.
void check_target(const Route& route);

inline std::string_view view(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}
/// rabbitmq-c only reads it.
inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

/// One connection to a broker, for one thread. Its calls throw ConnectionError.
class Connection {
 public:
  /// Connects and logs in, within the route's `timeout`.
  explicit Connection(const Route& route);

  [[nodiscard]] int descriptor() const { return amqp_get_sockfd(state_.get()); }
  [[nodiscard]] int most_channels() const { return amqp_get_channel_max(state_.get()); }
  [[nodiscard]] Duration heartbeat() const { return std::chrono::seconds{amqp_get_heartbeat(state_.get())}; }
  /// Whether a message of a usual size can be written without waiting.
  [[nodiscard]] bool has_room() const;

  /// Does not wait. It also sends and checks the heartbeats. The frame lasts until the next call.
  std::optional<amqp_frame_t> receive();
  void send(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    check(amqp_send_method(state_.get(), channel, method, &arguments));
  }
  /// Blocks for as long as the socket is full. Also throws EncodingError, and has then sent nothing.
  void publish(amqp_channel_t channel, const Message& publication);
  /// Says goodbye, and gives the broker a moment to answer.
  void close();

 private:
  static void check(int status);
  amqp_socket_t* make_tls_socket(const Tls& tls, const char* host);

  Handle<amqp_connection_state_t_, amqp_destroy_connection> state_{amqp_new_connection()};
};

}  // namespace tarry::sinks::amqp
