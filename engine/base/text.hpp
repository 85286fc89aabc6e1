#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace tarry {

inline constexpr std::size_t longest_quote = 80;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The user's text in quotes, cut short and with control characters escaped, to put in a message.
std::string quote(std::string_view text, std::size_t longest = longest_quote);

/// `did you mean "x"?`, for the one of `names` that is nearest to `word`.
std::string suggest(std::string_view word, std::span<const std::string> names);

}  // namespace tarry
