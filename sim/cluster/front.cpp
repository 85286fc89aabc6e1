#include "sim/cluster/front.hpp"

#include <utility>

#include "sim/runtime/listener.hpp"

namespace tarry::sim {

void Front::open() {
  sockets_.push_back(&accept_at(port_, [this](Socket& client) {
    sockets_.push_back(&client);
    Simulation::current().scheduler().spawn(this_process(), "connection", [this, &client] { serve(client); });
  }));
}

void Front::close() {
  for (Socket* socket : std::exchange(sockets_, {})) socket->close();
}

void Front::serve(Socket& client) {
  Connection connection{broker_, client};
  try {
    for (;;) {
      const wire::Request request = connection.next_request();
      connection.answer(request, handler_(connection, request));
    }
  } catch (const HangUp&) {
    return;
  }
}

}  // namespace tarry::sim
