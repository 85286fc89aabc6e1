#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::config {

/// The arguments of `tarry run`. Empty means not given.
struct Flags {
  std::string file{};
  std::string brokers{};
  std::string from{};
  std::string to{};
  std::string delay{};
  std::string metrics{};
  std::string log_format{};
  std::vector<std::string> properties{};
  std::string properties_file{};
  std::string schedule{};
};

/// Properties come from the file, then -F, then -X, then -b; the last one wins. Throws ConfigError.
Config from_flags(const Flags& flags);

}  // namespace tarry::config
