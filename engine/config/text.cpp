#include "engine/config/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <numeric>
#include <system_error>
#include <vector>

#include "tarry/config.hpp"

namespace tarry::config {
namespace {

/// Windows editors and PowerShell write UTF-16, with a byte-order mark.
std::string from_utf16(std::string bytes, const std::filesystem::path& file) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter{iconv_open("UTF-8", "UTF-16"), iconv_close};
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left != 0) throw ConfigError{fmt::format("{}:1: broken UTF-16; save it as UTF-8", file.string())};
  text.resize(text.size() - out_left);
  return text;
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  char previous = '\0';
  for (const char c : text) {
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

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

std::string read_text(const std::filesystem::path& file, std::size_t most_bytes) {
  std::ifstream stream{file, std::ios::binary};
  std::string text;
  for (std::string part(max_file_bytes / 16, '\0'); stream && text.size() <= most_bytes;)
    text.append(part, 0, static_cast<std::size_t>(stream.read(part.data(), std::ssize(part)).gcount()));
  if (!stream.is_open() || stream.bad()) {
    throw ConfigError{
        fmt::format("{}: cannot read it: {}", file.string(), std::generic_category().message(errno))};
  }

  if (text.size() > most_bytes) {
    throw ConfigError{fmt::format("{}:1: larger than the limit of {} MiB", file.string(), most_bytes >> 20U)};
  }

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(std::move(text), file);
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) text.erase(0, mark.size());
  return with_line_feeds(text);
}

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

std::string quote(std::string_view text, std::size_t longest) {
  std::string result = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool within_character = (byte & 0xC0U) == 0x80U;
    if (result.size() > longest && !within_character) return result + "...\"";
    result += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string{c};
  }
  return result + '"';
}

std::string suggest(std::string_view word, std::span<const std::string> names) {
  if (names.empty()) return "there are none";
  const std::string wanted = lower_case(word.substr(0, longest_quote));
  const auto nearest = std::ranges::min_element(
      names, {}, [&](const std::string& name) { return edit_distance(wanted, lower_case(name)); });
  return fmt::format("did you mean {}?", quote(*nearest));
}

}  // namespace tarry::config
