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
};

/// Reads a scenario file, and applies the flags to it. Throws ConfigError.
Scenario load_with_flags(const std::filesystem::path& file, const ScenarioFlags& flags,
                         Backend backend = Backend::simulated);

}  // namespace tarry::sim
