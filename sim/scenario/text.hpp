#pragma once

#include <string>
#include <string_view>

#include "tarry/config.hpp"

// Values as scenario files write them, for the command line and for messages.
namespace tarry::sim {

/// Reads "1h30m", "500ms" and the other forms that docs/configuration.md lists. Throws ConfigError.
Duration duration_from_text(std::string_view text);

/// Exact, in the form "1h30m".
std::string duration_to_text(Duration duration);

/// The user's text in quotes, cut short and with control characters escaped.
std::string quoted_for_message(std::string_view text);

}  // namespace tarry::sim
