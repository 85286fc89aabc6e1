#pragma once

#include <functional>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// Opens a port of this process to the others, until the socket that it returns is closed. `welcome` must not
/// block.
inline Socket& accept_at(Port port, std::function<void(Socket& client)> welcome) {
  Simulation& simulation = Simulation::current();
  Socket& listener = simulation.network().open(&this_process());
  listener.bind(port);
  listener.listen(/*is_public=*/true);
  simulation.scheduler().spawn(this_process(), "listener", [&listener, welcome = std::move(welcome)] {
    while (!listener.closed()) {
      if (Socket* client = listener.accept()) {
        welcome(*client);
      } else {
        listener.await();
      }
    }
  });
  return listener;
}

}  // namespace tarry::sim
