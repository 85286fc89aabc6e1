#pragma once

#include <functional>
#include <vector>

#include "sim/cluster/connection.hpp"

namespace tarry::sim {

/// Accepts clients' connections at one broker's port, in place of the mock cluster (see `Socket::listen`).
///
/// Each connection gets a fiber, which reads a request, calls the handler, sends the reply, and repeats.
/// Those fibers point to the listener, so it must not be moved or destroyed once it has been opened.
class BrokerListener {
 public:
  /// Returns the reply to a request. It may block, and may throw HangUp to close the connection.
  using Handler = std::function<protocol::Reply(Connection&, const protocol::Request&)>;

  BrokerListener(BrokerId broker, Port port, Handler handler)
      : broker_{broker}, port_{port}, handler_{std::move(handler)} {}

  [[nodiscard]] BrokerId broker() const { return broker_; }
  /// Starts to accept connections. It may be called again after `close`.
  void open();
  /// Closes every client's connection, and refuses new ones.
  void close();

 private:
  void serve(Socket& client);

  BrokerId broker_;
  Port port_;
  Handler handler_;
  std::vector<Socket*> sockets_;  ///< The listening socket, and the connections accepted since `open`.
};

}  // namespace tarry::sim
