#pragma once

#include <functional>
#include <vector>

#include "sim/cluster/connection.hpp"

namespace tarry::sim {

/// What other processes reach at a broker's port, in place of the mock. It must not move once it is open.
class BrokerListener {
 public:
  using Handler = std::function<protocol::Reply(Connection&, const protocol::Request&)>;

  BrokerListener(BrokerId broker, Port port, Handler handler)
      : broker_{broker}, port_{port}, handler_{std::move(handler)} {}

  [[nodiscard]] BrokerId broker() const { return broker_; }
  void open();
  /// Hangs up on every client, and refuses new ones.
  void close();

 private:
  void serve(Socket& client);

  BrokerId broker_;
  Port port_;
  Handler handler_;
  std::vector<Socket*> sockets_;
};

}  // namespace tarry::sim
