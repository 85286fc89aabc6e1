#pragma once

#include "engine/config/node.hpp"

namespace tarry::config {

/// Replaces ${NAME} and ${NAME:-default} in every value below the node; "$${" stands for "${". A value that
/// cannot be completed gets a `problem`, which is an error only if something reads it.
void expand_environment(Node& node);

}  // namespace tarry::config
