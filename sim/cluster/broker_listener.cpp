#include "sim/cluster/broker_listener.hpp"

#include <spdlog/spdlog.h>

#include "sim/runtime/listener.hpp"

namespace tarry::sim {

void BrokerListener::open() {
  const Socket& listener = accept_at(port_, [this](Socket& client) {
    descriptors_.insert(client.descriptor());
    Simulation::current().scheduler().spawn(this_process(), "connection", [this, &client] { serve(client); });
  });
  descriptors_.insert(listener.descriptor());
}

void BrokerListener::close() {
  for (const int descriptor : std::exchange(descriptors_, {}))
    Simulation::current().network().at(descriptor).close();
}

void BrokerListener::serve(Socket& client) {
  Connection connection{broker_, client};
  try {
    for (;;) handler_(connection);
  } catch (const protocol::MalformedMessage& error) {
    spdlog::warn("broker {} closes a connection of {}: {}", static_cast<int>(broker_),
                 client.client().host->name, error.what());
  } catch (const HangUp&) {  // NOLINT(bugprone-empty-catch): leaving closes the connection.
  }
  descriptors_.erase(client.descriptor());
}

}  // namespace tarry::sim
