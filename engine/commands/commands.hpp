#pragma once

#include <functional>
#include <string>

#include "engine/config/operator_request.hpp"

// The operator's commands: `tarry status`, `pause`, `skip` and the rest. They talk only to Kafka, and never
// to an instance. docs/commands.md describes them.
namespace tarry::commands {

struct Console {
  std::function<void(const std::string& line)> print;
  /// Called now and then during a long read, with a text such as "reading orders: 40%", and at its end with
  /// an empty one. It may be left unset.
  std::function<void(const std::string& text)> show_progress{};
};

/// Blocks until the request is carried out. Throws ConfigError if it names nothing or cannot apply, and
/// std::runtime_error if the cluster fails it.
void run(const config::OperatorRequest& request, const Config& config, const Console& console);

}  // namespace tarry::commands
