#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace tarry::config {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
inline constexpr std::size_t longest_quote = 80;

/// A file's text as UTF-8, without a byte-order mark and with plain line feeds. Throws ConfigError.
std::string read_text(const std::filesystem::path& file, std::size_t most_bytes = max_file_bytes);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The user's text in quotes, cut short and with control characters escaped, to put in a message.
std::string quote(std::string_view text, std::size_t longest = longest_quote);

/// `did you mean "x"?`, for the one of `names` that is nearest to `word`.
std::string suggest(std::string_view word, std::span<const std::string> names);

}  // namespace tarry::config
