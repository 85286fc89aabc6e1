#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/cli/failure_report.hpp"
#include "sim/run/result.hpp"

namespace tarry::sim {

/// The flags that only `tarry-sim explore` takes, as the user typed them. An empty string means that the flag
/// is not given. docs/exploring.md describes them.
struct ExploreFlags {
  std::string time_limit;  ///< The flag `--for`.
  std::optional<std::uint64_t> runs;
  std::string shard = "1/1";
  std::string config;
  std::string from;
  std::vector<std::string> faults;
  std::string late;
  std::string corpus;
  bool random = false;
  std::string junit;
  bool keep_going = false;
  bool json = false;
};

/// `tarry-sim explore`: searches for scenarios that fail, shrinks and explains them, and prints a summary.
/// Throws ConfigError for a bad flag or configuration file.
ExitCode explore_command(const ExploreFlags& flags, const ShrinkFlags& common);

}  // namespace tarry::sim
