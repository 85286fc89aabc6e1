#include "sim/cluster/broker_listener.hpp"

#include <utility>

#include "sim/runtime/listener.hpp"

namespace tarry::sim {

void BrokerListener::open() {
  sockets_.push_back(&accept_at(port_, [this](Socket& client) {
    sockets_.push_back(&client);
    Simulation::current().scheduler().spawn(this_process(), "connection", [this, &client] { serve(client); });
  }));
}

void BrokerListener::close() {
  for (Socket* socket : std::exchange(sockets_, {})) socket->close();
}

void BrokerListener::serve(Socket& client) {
  Connection connection{broker_, client};
  try {
    for (;;) {
      const protocol::Request request = connection.next_request();
      connection.send_reply(request, handler_(connection, request));
    }
  } catch (const HangUp&) {
    return;
  }
}

}  // namespace tarry::sim
