#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tarry::config {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

/// Reads a text file that a user wrote, whichever editor saved it. UTF-16 is converted to UTF-8, a byte-order
/// mark is removed, and every line ending becomes "\n". Throws ConfigError if the file cannot be read, is
/// larger than `max_bytes`, or is broken UTF-16.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes = max_file_bytes);

}  // namespace tarry::config
