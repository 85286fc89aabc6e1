#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sim/base/record.hpp"
#include "sim/runtime/socket.hpp"

// The far ends of the sinks. They undo the encodings of docs/sinks.md by themselves, so that the checks see
// what a receiver would.
namespace tarry::sim::receivers {

struct Arrival {
  Record record{};
  std::string id{};  ///< The message id, or the idempotency key.
  const Process* sender = nullptr;
};

/// Called at the moment that a peer accepts a record.
using Accept = std::function<void(const Arrival&)>;

/// Calls `serve` on a fiber for each connection to a free port of this process, and then closes it.
Port open_port(const std::function<void(Socket&)>& serve);

std::string percent_decoded(std::string_view text);

}  // namespace tarry::sim::receivers
