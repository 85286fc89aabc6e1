#pragma once

#include <functional>

#include "engine/config/reader.hpp"
#include "tarry/config.hpp"

namespace tarry::config {

/// Each in the order of its enumeration.
const Names& ordering_names();
const Names& key_hash_names();
const Names& give_up_names();
const Names& guarantee_names();
const Names& schedule_names();

/// Further rules for Kafka properties and targets.
struct PropertyRule {
  /// Its value is then not even read.
  std::function<bool(const std::string& name)> ignores{};
  /// Throws ConfigError.
  std::function<void(const std::string& name, const std::string& value)> check{};
  bool anonymous = false;  ///< See `read_target`.
};

/// A table of librdkafka properties, whose names may be quoted or plainly dotted.
Properties read_properties(const Reader& table, const PropertyRule& rule = {});

/// Puts a file's `kafka` and `engine` tables on top of what `config` has.
void read_settings(const Reader& root, Config& config, const PropertyRule& rule = {});

/// The `kafka`, `engine` and `route` tables of a file. Its other keys are the caller's to check.
Config read_config(const Reader& root, const PropertyRule& rule = {});

/// A whole configuration file, which has no other keys.
Config read_config_file(const std::filesystem::path& file, const PropertyRule& rule = {});

}  // namespace tarry::config
