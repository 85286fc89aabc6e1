#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tarry/config.hpp"

namespace tarry {

inline constexpr Duration longest_duration = std::chrono::days{36'500};

/// "500us", "1h30m", "0.5m", "30 seconds", "PT30S", "-2s". Throws ConfigError.
Duration parse_duration(std::string_view text);
/// Exact, in the form "1h30m".
std::string format_duration(Duration duration);

/// "512KiB", "64 MB", "1000". Throws ConfigError.
std::size_t parse_size(std::string_view text);
/// Exact, in the largest binary unit that divides it.
std::string format_size(std::size_t bytes);

}  // namespace tarry
