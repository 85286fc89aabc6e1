#include "engine/config/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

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

}  // namespace tarry::config
