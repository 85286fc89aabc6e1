#pragma once

#include "engine/config/reader.hpp"
#include "sim/scenario/scenario.hpp"

// Only sim/scenario may include this header.
namespace tarry::sim {

/// Reads the `[expect]` table, if there is one. `checks` are the names of all checks. With
/// `late_needs_bound`, `late` is left out unless the table gives it a bound or names it.
Expectations read_expectations(const config::Reader& root, const std::filesystem::path& scenario_file,
                               const config::Names& checks, bool late_needs_bound);

}  // namespace tarry::sim
