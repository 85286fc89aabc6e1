#pragma once

#include "engine/config/toml_node.hpp"
#include "sim/scenario/setting.hpp"

namespace tarry::sim {

/// Puts the value into a scenario's document, and adds the tables that lead to it. A path through a list of
/// tables sets the value in each, unless its next part is one table's `name` or its number, from 1.
///
/// The parser finds an unknown key afterwards, as it does in a file. Other mistakes throw ConfigError.
void apply_setting(config::Node& document, const Setting& setting);

}  // namespace tarry::sim
