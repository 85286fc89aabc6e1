#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tarry::config {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 20;

/// A file's text as UTF-8, without a byte-order mark and with plain line feeds. Throws ConfigError.
std::string read_text(const std::filesystem::path& file, std::size_t most_bytes = max_file_bytes);

}  // namespace tarry::config
