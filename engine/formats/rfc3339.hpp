#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tarry/message.hpp"

namespace tarry::formats {

/// Parses an RFC 3339 time such as "2031-03-01T14:30:00.250+08:00". A space may stand for the "T". The result
/// is rounded up to a millisecond, so that a record is never delivered early. Returns nothing for any other
/// text, including a time without a zone.
std::optional<Timestamp> parse_rfc3339(std::string_view text);

/// For example "2031-03-01T06:30:00.250Z".
std::string format_rfc3339(Timestamp time);

}  // namespace tarry::formats
