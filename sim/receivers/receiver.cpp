#include "sim/receivers/receiver.hpp"

#include "sim/runtime/listener.hpp"

namespace tarry::sim::receivers {

Port open_port(const std::function<void(Socket&)>& serve) {
  const auto welcome = [serve](Socket& client) {
    Simulation::current().scheduler().spawn(this_process(), "peer", [serve, &client] {
      serve(client);
      client.close();
    });
  };
  return accept_at(Port{}, welcome).port();
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool escaped = text.front() == '%' && text.size() >= 3;
    bytes +=
        escaped ? static_cast<char>(std::stoi(std::string{text.substr(1, 2)}, nullptr, 16)) : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return bytes;
}

}  // namespace tarry::sim::receivers
