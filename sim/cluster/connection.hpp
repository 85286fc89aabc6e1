#pragma once

#include <exception>

#include "sim/cluster/cluster_state.hpp"
#include "sim/protocol/protocol.hpp"
#include "sim/runtime/socket.hpp"

namespace tarry::sim {

/// Throw this while handling a request to close the client's connection without a reply.
struct HangUp : std::exception {};

/// A client's connection to a broker, paired with a connection from the simulator to the same broker of the
/// mock cluster. Destroying it closes both.
///
/// Calls that wait for a request or a reply block the fiber. They throw HangUp if the side that they wait for
/// has closed.
class Connection {
 public:
  Connection(BrokerId broker, Socket& client);
  /// A connection to the mock with no client, for requests that the brokers make themselves, such as writing
  /// a transaction marker. Destroying this kind closes nothing.
  Connection(BrokerId broker, Port port);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] BrokerId broker() const { return broker_; }
  /// The client's process. For a connection with no client, it is the cluster's own process.
  [[nodiscard]] const Process& client() const {
    return client_socket_ != nullptr ? client_socket_->client() : *mock_socket_->owner();
  }

  protocol::Request next_request();
  void send_reply(const protocol::Request& request, const protocol::Reply& reply);
  /// Sends the request straight to the mock, past any interceptors, and waits for the reply.
  protocol::Reply send_to_mock(const protocol::Request& request);

  /// Acts like a stuck broker: does nothing until the connection is closed.
  void await_close();
  /// Called from another fiber, to abandon the request that this connection has sent to the mock. The pending
  /// `send_to_mock` throws HangUp.
  void interrupt() { mock_socket_->close(); }

 private:
  BrokerId broker_;
  Socket* client_socket_ = nullptr;
  Socket* mock_socket_;
};

}  // namespace tarry::sim
