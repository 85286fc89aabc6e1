#pragma once

#include <filesystem>
#include <string_view>

#include "sim/scenario/scenario.hpp"

// Both throw ConfigError, with the file, the line and the cause.
namespace tarry::sim {

enum class Backend : std::uint8_t { simulated, live };

/// The names that a scenario may use for `subject` and in `expect.violations`.
struct KnownNames {
  std::vector<std::string> subjects;
  std::vector<std::string> checks;
};

Scenario load_scenario(const std::filesystem::path& file, const KnownNames& known,
                       Backend backend = Backend::simulated);

/// `file` names the text in messages, and is what a `config` path is relative to.
Scenario parse_scenario(std::string_view text, const std::filesystem::path& file, const KnownNames& known,
                        Backend backend = Backend::simulated);

/// In the order of `ProducerKind`.
const std::vector<std::string>& producer_names();

}  // namespace tarry::sim
