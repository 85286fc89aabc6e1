#pragma once

#include <optional>
#include <string_view>

#include "tarry/message.hpp"

namespace tarry::formats {

/// "2031-03-01T14:30:00.250+08:00", rounded up to a millisecond. Nothing if it is anything else, or has no
/// zone.
std::optional<Timestamp> parse_rfc3339(std::string_view text);

}  // namespace tarry::formats
