#pragma once

#include <amqp.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/base/handle.hpp"
#include "engine/sinks/amqp/message.hpp"

namespace tarry::sinks::amqp {

/// The connection to RabbitMQ has broken, or could not be made.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The broker does not accept the user, the password or the virtual host.
class LoginRefused : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

inline std::string_view view(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}
/// The result points into `text`. Casting away const is safe because rabbitmq-c only reads the bytes.
inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

/// One logged-in connection to a RabbitMQ broker, over TCP or TLS. It wraps the rabbitmq-c library.
///
/// It is not thread-safe. Any call that uses the socket may throw ConnectionError, and the connection must
/// then be discarded.
class Connection {
 public:
  /// Connects and logs in, within the route's `timeout`.
  explicit Connection(const Route& route);

  [[nodiscard]] int descriptor() const { return amqp_get_sockfd(state_.get()); }
  [[nodiscard]] int max_channels() const { return amqp_get_channel_max(state_.get()); }
  [[nodiscard]] Duration heartbeat() const { return std::chrono::seconds{amqp_get_heartbeat(state_.get())}; }
  /// Whether a message of a usual size can be written without waiting.
  [[nodiscard]] bool is_writable() const;

  /// Returns the next frame if one has arrived, without waiting. The frame is valid until the next call. This
  /// call also sends our heartbeats and checks the broker's, so it must be made regularly.
  std::optional<amqp_frame_t> receive();
  /// Sends one AMQP method, and does not wait for a reply. `arguments` is rabbitmq-c's struct for that
  /// method.
  void send(amqp_channel_t channel, amqp_method_number_t method, auto arguments) {
    check(amqp_send_method(state_.get(), channel, method, &arguments));
  }
  /// Publishes the message as persistent and mandatory, and blocks while the socket is full. If the headers
  /// do not fit in a frame, it sends nothing and throws EncodingError.
  void publish(amqp_channel_t channel, const Message& message);
  /// Closes the connection in an orderly way, and waits up to a second for the broker's reply.
  void close();

 private:
  /// Throws ConnectionError if rabbitmq-c's status is an error.
  static void check(int status);
  amqp_socket_t* make_tls_socket(const Tls& tls, const char* host);

  std::string content_type_;
  Handle<amqp_connection_state_t_, amqp_destroy_connection> state_{amqp_new_connection()};
};

}  // namespace tarry::sinks::amqp
