#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "engine/config/reader.hpp"
#include "engine/config/validate.hpp"
#include "tarry/config.hpp"

// Turns the tables of a TOML configuration file into a validated Config. The simulator also uses these
// functions, for the same tables in a scenario. They all throw ConfigError, with the file and line of the
// mistake.
namespace tarry::config {

// The words that a file uses for the values of each enumeration, in the enumeration's order.
const Names& ordering_names();
const Names& key_hash_names();
const Names& give_up_names();
const Names& guarantee_names();
const Names& schedule_names();

/// Lets the simulator read a production configuration without its secrets or its environment variables. The
/// engine itself uses the defaults.
struct ReadOptions {
  /// Returns true for a Kafka property to leave out. Its name is still checked, but its value is not read.
  std::function<bool(const std::string& name)> ignore_property{};
  /// An extra check for each Kafka property that is kept. It throws ConfigError to refuse one.
  std::function<void(const std::string& name, const std::string& value)> check_property{};
  /// Leaves out the addresses and credentials of targets (see `read_target`). Also skips `metrics` and
  /// `log_format` if they refer to an environment variable that is not set.
  bool for_simulation = false;
  /// For another program, any valid Kafka property is accepted too.
  RunBy run_by = RunBy::engine;
};

/// Reads a table of librdkafka properties. A name may be quoted ("linger.ms") or dotted (linger.ms).
Properties read_properties(const Reader& table, const ReadOptions& options = {});

/// Reads the `kafka`, `clusters` and `engine` tables into `config`. Settings that they do not mention keep
/// their values.
void read_settings(const Reader& root, Config& config, const ReadOptions& options = {});

/// Reads those and the `route` tables. The caller must check any other keys of `root`.
Config read_config(const Reader& root, const ReadOptions& options = {});

/// Reads a whole configuration file, substitutes environment variables, and refuses unknown keys.
Config read_config_file(const std::filesystem::path& file, const ReadOptions& options = {});
/// The same, for a file in `folder` that has been parsed already.
Config read_config_document(Node document, const std::filesystem::path& folder, const ReadOptions& options);

}  // namespace tarry::config
