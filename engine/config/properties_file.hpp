#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::config {

/// The contents of a file for `-F`, which may have been written for kcat, for librdkafka or for Java's
/// client.
struct PropertiesFile {
  /// Under librdkafka's names, in the order of the file.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> ignored;  ///< The keys that do not apply to Tarry.
};

/// Throws one ConfigError, with a line for each setting that cannot work.
PropertiesFile read_properties_file(const std::string& file);

}  // namespace tarry::config
