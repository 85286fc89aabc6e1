#pragma once

#include <functional>
#include <utility>

#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

/// Makes the running fiber's process a server: opens `port` to every process, and spawns a fiber that calls
/// `on_accept` with each new connection. `on_accept` must not block, so it usually spawns a fiber of its own.
///
/// Port 0 picks a free port. Returns the listening socket. Closing that socket stops the server from
/// accepting.
inline Socket& accept_at(Port port, std::function<void(Socket& client)> on_accept) {
  Simulation& simulation = Simulation::current();
  Socket& listener = simulation.network().open(&this_process());
  listener.bind(port);
  listener.listen(/*is_public=*/true);
  simulation.scheduler().spawn(this_process(), "listener", [&listener, on_accept = std::move(on_accept)] {
    while (!listener.closed()) {
      if (Socket* client = listener.accept()) {
        on_accept(*client);
      } else {
        listener.await();
      }
    }
  });
  return listener;
}

}  // namespace tarry::sim
