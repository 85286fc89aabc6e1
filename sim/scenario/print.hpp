#pragma once

#include <string>

#include "sim/scenario/scenario.hpp"

// Writes scenarios and engine configurations as TOML.
namespace tarry::sim {

/// Returns a scenario file that parses to an equal scenario. It contains the routes themselves, even if they
/// came from a `config` file. Most keys that have their default value are left out, but the seed and the
/// subject are always written. If the file's `folder` is given, the commands' folders are relative to it.
std::string to_toml(const Scenario& scenario, const std::filesystem::path& folder = {});

/// Returns a configuration file for `tarry run`. Live runs start their instances with it.
std::string to_toml(const Config& config);

/// These return the right-hand side of a TOML assignment.
std::string toml_literal(const std::string& text);
std::string toml_literal(const std::vector<std::string>& texts);

}  // namespace tarry::sim
