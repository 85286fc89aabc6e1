#include "engine/base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace tarry {
namespace {

/// The number of insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> previous = row;
  std::vector<std::size_t> before_previous = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_previous.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], before_previous[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string result{text};
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string quote(std::string_view text, std::size_t max_bytes) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    // A UTF-8 character that has begun may run over the limit by its remaining bytes, which are at most 3.
    const bool within_character = (byte & 0xC0U) == 0x80U;
    if (result.size() > max_bytes + (within_character ? 3 : 0)) return result + "...\"";
    result += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string{c};
  }
  return result + '"';
}

std::optional<std::string> closest_name(std::string_view word, std::span<const std::string> names) {
  const std::string wanted = lower_case(word.substr(0, max_quoted_bytes));
  const auto distance = [&](const std::string& name) { return edit_distance(wanted, lower_case(name)); };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  constexpr std::size_t letters_for_two_mistakes = 8;
  if (nearest == names.end() || distance(*nearest) > (wanted.size() < letters_for_two_mistakes ? 1 : 2))
    return std::nullopt;
  return *nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  const std::optional<std::string> name = closest_name(word, names);
  return name ? fmt::format("; did you mean {}?", quote(*name)) : "";
}

std::string suggestion_or_list(std::string_view word, std::span<const std::string> names) {
  if (closest_name(word, names)) return suggestion(word, names);
  if (names.empty()) return "; there are none";
  std::vector<std::string> quoted;
  for (const std::string& name : names) quoted.push_back(quote(name));
  return fmt::format("; there are {}", fmt::join(quoted, ", "));
}

}  // namespace tarry
