#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/parse.hpp"

namespace tarry::sim {

/// The flags that `run`, `explore` and `shrink` all take. Most override a key of the scenario. An empty value
/// means that the flag is not given.
struct ScenarioFlags {
  std::optional<std::uint64_t> seed;
  std::size_t jobs = 1;
  std::string subject;
  std::vector<std::string> checks;
  std::vector<std::string> command;  ///< What follows "--".
};

/// The parser's options that the flags decide. Throws ConfigError.
ParseOptions parse_options(const ScenarioFlags& flags);

/// Applies the other flags to a parsed scenario. Throws ConfigError.
Scenario with_flags(Scenario scenario, const ScenarioFlags& flags);

/// Reads a scenario file, and applies the flags to it. Throws ConfigError.
Scenario load_with_flags(const std::filesystem::path& file, const ScenarioFlags& flags);

/// Drops the description and the expected violations, which would not be true of a changed scenario. The
/// checks that were expected to fail are still applied.
void forget_expected_outcome(Scenario& scenario);

}  // namespace tarry::sim
