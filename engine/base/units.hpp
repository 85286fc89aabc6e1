#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tarry/config.hpp"

// Parses and prints durations and sizes as users write them in configuration files, flags and headers.
namespace tarry {

/// 100 years. The limit keeps arithmetic on times from overflowing.
inline constexpr Duration max_duration = std::chrono::days{36'500};

/// Accepts forms such as "500us", "1h30m", "0.5m", "30 seconds", "PT30S" and "-2s". Every number but "0"
/// needs a unit. Throws ConfigError for anything else, and for a duration longer than `max_duration`.
Duration parse_duration(std::string_view text);
/// Prints the duration in the form "1h30m", without rounding.
std::string format_duration(Duration duration);

/// Accepts forms such as "512KiB", "64 MB" and "1000", up to 1024 GiB, and returns bytes. Throws ConfigError.
std::size_t parse_size(std::string_view text);
/// Prints the size without rounding, in the largest of GiB, MiB, KiB and B that divides it.
std::string format_size(std::size_t bytes);

}  // namespace tarry
