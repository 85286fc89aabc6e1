#pragma once

#include <cstdint>
#include <functional>

#include "sim/receivers/receiver.hpp"

namespace tarry::sim::receivers {

/// What the fake HTTP server does with one request.
struct HttpResponse {
  enum class Kind : std::uint8_t {
    answer,              ///< Sends `status`, and keeps the connection open.
    stay_silent,         ///< Never answers, and waits for the client to close the connection.
    hang_up,             ///< Closes the connection without accepting the record.
    accept_and_hang_up,  ///< Accepts the record, and closes the connection without an answer.
  };

  Kind kind = Kind::answer;
  int status = 204;  ///< A 2xx accepts the record. A 429 comes with a `Retry-After` of one second.
};

/// Starts a fake HTTP/1.1 server with keep-alive in the current simulation, and returns its port. The server
/// asks `respond` what to do with each request. A request that is not valid HTTP ends the run with a
/// HarnessError.
Port open_http_receiver(const std::function<HttpResponse(const Arrival&)>& respond, const OnAccepted& accept);

}  // namespace tarry::sim::receivers
