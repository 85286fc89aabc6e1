#pragma once

#include <optional>
#include <string>

#include "engine/base/command.hpp"

// The value of a record in a command topic, such as "tarry/1 skip 3 17 1930000000000 0". docs/commands.md
// gives the format.
namespace tarry::formats {

std::string encode_command(const RouteCommand& command);
/// Empty for any other text, including a command of a later version.
std::optional<RouteCommand> decode_command(std::string_view text);

/// For example "skip orders/3/17".
std::string describe_command(const RouteCommand& command, const std::string& source);

}  // namespace tarry::formats
