#pragma once

#include <string>

#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// A self-contained file that parses to the same scenario. Defaults are left out, but for the seed and
/// subject.
std::string to_toml(const Scenario& scenario);

/// A file for `tarry run`.
std::string to_toml(const Config& config);

}  // namespace tarry::sim
