#pragma once

#include "engine/config/toml_node.hpp"

namespace tarry::config {

/// Substitutes environment variables for ${NAME} and ${NAME:-default} in every value of a parsed TOML
/// document, and a file's text for ${file:PATH}. A relative path starts at `folder`. "$${" stands for a
/// literal "${".
///
/// A malformed reference or an unset variable does not throw here. The value keeps its text and gets a
/// `substitution_error`, which a Reader throws only if that value is read.
void expand_environment(Node& node, const std::filesystem::path& folder);

}  // namespace tarry::config
