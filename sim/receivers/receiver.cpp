#include "sim/receivers/receiver.hpp"

#include <curl/curl.h>

#include <new>

#include "sim/base/handle.hpp"
#include "sim/runtime/listener.hpp"

namespace tarry::sim::receivers {

Port open_port(const std::function<void(Socket&)>& serve) {
  const auto on_connection = [serve](Socket& client) {
    Simulation::current().scheduler().spawn(this_process(), "receiver", [serve, &client] {
      serve(client);
      client.close();
    });
  };
  return accept_at(Port{}, on_connection).port();
}

std::string percent_decoded(std::string_view text) {
  if (text.empty()) return {};  // For a length of 0, libcurl would call strlen.
  int size = 0;
  const Handle<char, curl_free> bytes{
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size)};
  if (!bytes) throw std::bad_alloc{};
  return {bytes.get(), static_cast<std::size_t>(size)};
}

}  // namespace tarry::sim::receivers
