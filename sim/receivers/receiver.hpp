#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sim/base/record.hpp"
#include "sim/runtime/socket.hpp"

// What the fake RabbitMQ and the fake HTTP server have in common. The engine's real sinks connect to them
// over the simulated network. Each turns a message back into a record by the rules in docs/sinks.md, without
// the engine's code, so that the checks see what a real receiver would.
namespace tarry::sim::receivers {

/// A record that has reached a receiver, which may still refuse it.
struct Arrival {
  Record record{};
  std::string id{};  ///< The delivery id, from the AMQP message id or the HTTP idempotency key.
  const Process* sender = nullptr;
  /// What the message has beside the record, such as a URL or a routing key. A program may put a token there.
  std::string envelope{};
};

/// Called at the moment when a receiver accepts a record. The record is delivered from then on, whether or
/// not the sender gets the answer.
using OnAccepted = std::function<void(const Arrival&)>;

/// Listens on a free port of the current simulated process, and returns the port. Each connection gets a
/// fiber, which calls `serve` and then closes the socket.
Port open_port(const std::function<void(Socket&)>& serve);

/// Undoes the %XX escapes with which the sinks encode keys and header names.
std::string percent_decoded(std::string_view text);

}  // namespace tarry::sim::receivers
