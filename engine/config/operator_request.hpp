#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/types.hpp"
#include "tarry/message.hpp"

namespace CLI {
class App;
}

namespace tarry::config {

/// A record's place in a source, as in "orders/3/17".
struct SourceName {
  std::string topic;
  PartitionId partition;
  Offset offset;
};

/// What an operator has asked for on the command line. Each verb uses only some of the members, which have
/// the names of its options.
struct OperatorRequest {
  enum class Verb : std::uint8_t { status, list, add, cancel, fire, pause, resume, skip, redrive };

  Verb verb = Verb::status;
  std::optional<std::string> route{};
  bool json = false;
  Bytes key{};
  Bytes id{};
  std::string value{};
  std::optional<SourceName> source{};
  std::optional<Duration> delay{};
  std::optional<Timestamp> due{};
  std::optional<Duration> due_within{};
  bool drop = false;
  std::optional<Timestamp> since{};
  std::optional<Duration> since_ago{};  ///< If `--since` is a length of time.
  std::optional<double> rate{};
  bool dry_run = false;
  Duration wait = std::chrono::seconds{10};
};

/// Adds the operator's subcommands, which fill in `request`. `add_shared` is called for each of them, before
/// its own options are added.
void add_operator_commands(CLI::App& app, OperatorRequest& request,
                           const std::function<void(CLI::App&)>& add_shared);

/// Parses a command line with no program and no configuration file, such as "pause --route in". Throws
/// ConfigError.
OperatorRequest parse_operator_request(const std::string& text);

/// The routes that the request is for. That is exactly one, except for `status`. Throws ConfigError if there
/// is no such route, or if it cannot do what is asked.
std::vector<const Route*> routes_for(const OperatorRequest& request, const Config& config);

}  // namespace tarry::config
