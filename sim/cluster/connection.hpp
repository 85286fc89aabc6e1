#pragma once

#include <algorithm>
#include <exception>

#include "sim/cluster/brokers.hpp"
#include "sim/protocol/frame.hpp"
#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// Throw this while handling a request to close the client's connection without a response.
struct HangUp : std::exception {};

/// Blocks until the socket has a whole frame, and returns the frame without its length. The caller must
/// `consume_frame` it. Throws HangUp if the socket closes first, and MalformedMessage if the frame is too
/// long.
std::string_view await_frame(Socket& socket, std::size_t max_bytes);
void consume_frame(Socket& socket);

/// A client's connection to a broker. Like Kafka, a broker handles one request of a connection at a time.
/// Destroying the object closes the connection.
class Connection {
 public:
  Connection(BrokerId broker, Socket& socket)
      : socket_{&socket},
        caller_{{.process = &socket.client(), .broker = static_cast<int>(broker)}, broker} {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { close(); }

  /// Waits for the next request and reads its header. The result has the rest, until `end_of_request`.
  protocol::Decoder await_request();
  void end_of_request() { consume_frame(*socket_); }
  /// These two are about the current request.
  [[nodiscard]] const protocol::RequestHeader& header() const { return header_; }
  [[nodiscard]] const Caller& caller() const { return caller_; }
  /// Throws HangUp after `drop_response`.
  void respond(std::string frame);

  // The rest is for faults.

  /// The current request is carried out, and the connection is closed in place of its response.
  void drop_response() { drops_response_ = true; }
  /// As under a quota: the response names the delay, and the broker reads no further request until it is
  /// over.
  void throttle(Duration delay) { muted_until_ = std::max(muted_until_, Brokers::now() + delay); }
  [[nodiscard]] Duration throttle_time() const {
    return std::max(muted_until_ - Brokers::now(), Duration::zero());
  }
  /// Acts like a stuck broker: does nothing until the connection is closed.
  void await_close();
  [[nodiscard]] bool is_closed_by_client() const { return socket_->peer_closed(); }
  void close() { socket_->close(); }

 private:
  Socket* socket_;
  Caller caller_;
  protocol::RequestHeader header_;
  bool drops_response_ = false;
  Instant muted_until_{};
};

}  // namespace tarry::sim
