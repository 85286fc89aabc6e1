#include "engine/config/text_file.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/base/handle.hpp"
#include "tarry/config.hpp"

namespace tarry::config {
namespace {

/// Windows editors and PowerShell write UTF-16, with a byte-order mark.
std::string from_utf16(std::string bytes, const std::filesystem::path& file) {
  const Handle<void, iconv_close> converter{iconv_open("UTF-8", "UTF-16")};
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

}  // namespace

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  std::ifstream stream{file, std::ios::binary};
  std::string text;
  for (std::string part(max_file_bytes / 16, '\0'); stream && text.size() <= max_bytes;)
    text.append(part, 0, static_cast<std::size_t>(stream.read(part.data(), std::ssize(part)).gcount()));
  if (!stream.is_open() || stream.bad()) {
    throw ConfigError{
        fmt::format("{}: cannot read it: {}", file.string(), std::generic_category().message(errno))};
  }

  if (text.size() > max_bytes) {
    throw ConfigError{fmt::format("{}:1: larger than the limit of {} MiB", file.string(), max_bytes >> 20U)};
  }

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(std::move(text), file);
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark))
    text.erase(0, byte_order_mark.size());
  return absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace tarry::config
