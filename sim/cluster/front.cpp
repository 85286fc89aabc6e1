#include "sim/cluster/front.hpp"

#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

void Front::open() {
  Simulation& simulation = Simulation::current();
  Socket& listener = simulation.network().open(&this_process());
  listener.bind(port_);
  listener.listen(/*is_public=*/true);
  sockets_.push_back(&listener);
  simulation.scheduler().spawn(this_process(), "listener", [this, &listener] { accept_clients(listener); });
}

void Front::close() {
  for (Socket* socket : std::exchange(sockets_, {})) socket->close();
}

void Front::accept_clients(Socket& listener) {
  while (!listener.closed()) {
    if (Socket* client = listener.accept()) {
      sockets_.push_back(client);
      Simulation::current().scheduler().spawn(this_process(), "connection",
                                              [this, client] { serve(*client); });
    } else {
      listener.await();
    }
  }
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
