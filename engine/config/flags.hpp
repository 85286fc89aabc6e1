#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::config {

/// The command-line arguments of `tarry run` and `tarry check`, as typed. An empty field was not given.
struct Flags {
  std::string file{};     ///< The configuration file.
  std::string brokers{};  ///< -b
  std::string from{};
  std::string to{};
  std::string delay{};
  std::string metrics{};
  std::string log_format{};
  std::vector<std::string> properties{};  ///< -X
  std::string properties_file{};          ///< -F
  std::string schedule{};
};

/// Builds a validated Config from either the configuration file or the one route that the flags describe.
/// Kafka properties are taken from the file, then -F, then -X, then -b, and the last one wins. Throws
/// ConfigError.
Config from_flags(const Flags& flags);

}  // namespace tarry::config
