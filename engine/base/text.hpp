#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Helpers for reading the text that users write, and for quoting it in error messages.
namespace tarry {

inline constexpr std::size_t max_quoted_bytes = 80;
inline constexpr std::string_view topic_name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

/// Removes spaces, tabs and line feeds from both ends.
std::string_view trim(std::string_view text);
/// Converts only ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

/// Returns nothing unless the whole text is one decimal number that fits in the type.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

/// Puts the text in double quotes for use in a message. Control characters are escaped, and text beyond about
/// `max_bytes` is replaced by "...".
std::string quote(std::string_view text, std::size_t max_bytes = max_quoted_bytes);

/// The one of `names` that is spelled most like `word`, if a slip of the hand can explain the difference.
std::optional<std::string> closest_name(std::string_view word, std::span<const std::string> names);

/// The end of a message about an unknown word: `; did you mean "x"?`. Empty if no name is close.
std::string suggestion(std::string_view word, std::span<const std::string> names);

/// The same, but lists the names if none is close.
std::string suggestion_or_list(std::string_view word, std::span<const std::string> names);

}  // namespace tarry
