#pragma once

#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

/// What the endpoint does with one request.
struct HttpResponse {
  enum class Kind : std::uint8_t { answer, stay_silent, hang_up, accept_and_hang_up };

  Kind kind = Kind::answer;
  int status = 204;  ///< A 2xx accepts it. A 429 asks for a wait of one second.
};

/// An HTTP/1.1 server with keep-alive.
Port open_http_receiver(const std::function<HttpResponse(const Arrival&)>& react, const Accept& accept);

}  // namespace tarry::sim::receivers
