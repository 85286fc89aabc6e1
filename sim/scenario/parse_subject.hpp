#pragma once

#include "engine/config/reader.hpp"
#include "sim/scenario/parse.hpp"

// Reads the keys that say what is run. Only sim/scenario may include this header.
namespace tarry::sim {

/// Reads the table's `command` and `folder`. Empty if it has no `command`.
std::optional<Command> read_command(const config::Reader& table, const std::filesystem::path& scenario_file);

/// Sets the scenario's `subject`, `command` and `env`.
void read_subject(const config::Reader& root, const std::filesystem::path& scenario_file,
                  const KnownNames& known, const ParseOptions& options, Scenario& scenario);

}  // namespace tarry::sim
