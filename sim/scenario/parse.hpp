#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/scenario.hpp"
#include "sim/scenario/setting.hpp"

// Reads and validates scenario files. Bad input throws ConfigError, whose message gives the file, the line
// and the cause.
namespace tarry::sim {

/// Where a scenario is going to run. For a live run, the parser keeps addresses and credentials, and replaces
/// `${NAME}` from the environment. For a simulated run, it drops them and refuses what cannot be simulated.
/// A served scenario is like a simulated one, but needs no routes, and its workloads are not read.
enum class Backend : std::uint8_t { simulated, live, served };

/// The names that a scenario may use for `subject`, and in `expect.checks` and `expect.violations`.
struct KnownNames {
  std::vector<std::string> subjects;
  std::vector<std::string> checks;
};

struct ParseOptions {
  Backend backend = Backend::simulated;
  /// If not empty, this replaces the file's `subject`. The subject decides which Kafka properties are
  /// allowed.
  std::string subject{};
  std::optional<Command> command{};  ///< If set, this replaces the file's `subject` or `command`.
  /// Holds a linked-in subject to `late` only if the file gives a bound, as an outside program always is.
  bool late_needs_bound = false;
  Settings settings{};
};

Scenario load_scenario(const std::filesystem::path& file, const KnownNames& known,
                       const ParseOptions& options = {});

/// `file` is not read. Error messages name it, and paths in the scenario are relative to its folder.
Scenario parse_scenario(std::string_view text, const std::filesystem::path& file, const KnownNames& known,
                        const ParseOptions& options = {});

}  // namespace tarry::sim
