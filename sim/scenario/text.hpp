#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "tarry/config.hpp"

// Reads and formats values in the notation of scenario files, for the command line and for messages. These
// functions wrap the engine's own, whose headers the rest of the simulator may not include.
namespace tarry::sim {

/// Reads a file of at most 1 MiB, whichever editor saved it. Throws ConfigError.
std::string read_text_file(const std::filesystem::path& file);

/// Reads "1h30m", "500ms" and the other forms that docs/configuration.md lists. Throws ConfigError.
Duration duration_from_text(std::string_view text);

/// Formats a duration without rounding, in the form "1h30m".
std::string duration_to_text(Duration duration);

/// Puts the user's text in quotes, shortens it if it is long, and escapes its control characters.
std::string quoted_for_message(std::string_view text);

}  // namespace tarry::sim
