#pragma once

#include <functional>
#include <set>
#include <utility>

#include "sim/cluster/connection.hpp"

namespace tarry::sim {

/// Accepts clients' connections at one broker's port, and gives each a fiber. Those fibers point to the
/// listener, so it must not be moved or destroyed once it has been opened.
class BrokerListener {
 public:
  /// Handles a connection's next request. It throws HangUp or MalformedMessage to close the connection.
  using Handler = std::function<void(Connection&)>;

  BrokerListener(BrokerId broker, Port port, Handler handler)
      : broker_{broker}, port_{port}, handler_{std::move(handler)} {}

  /// Starts to accept connections. It may be called again after `close`.
  void open();
  /// Closes every client's connection, and refuses new ones.
  void close();

 private:
  void serve(Socket& client);

  BrokerId broker_;
  Port port_;
  Handler handler_;
  std::set<int> descriptors_;  ///< Of the listening socket and the open connections.
};

}  // namespace tarry::sim
