#include "engine/sinks/escape.hpp"

#include <fmt/core.h>

#include <array>

namespace tarry::sinks {
namespace {

/// How many bytes the first character takes, or 0 if it is not well formed.
std::size_t character_size(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes.front());
  if (first < 0x80) return 1;
  if (first < 0xC0 || first > 0xF7) return 0;
  const std::size_t size = 2U + (first >= 0xE0 ? 1 : 0) + (first >= 0xF0 ? 1 : 0);
  if (bytes.size() < size) return 0;
  char32_t code = first & (0x7FU >> size);
  for (const char next : bytes.substr(1, size - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(next) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least.at(size) && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

std::string escaped(char byte) { return fmt::format("%{:02X}", static_cast<unsigned char>(byte)); }

}  // namespace

bool is_utf8(std::string_view bytes) {
  for (std::size_t size = 1; size > 0 && !bytes.empty(); bytes.remove_prefix(size))
    size = character_size(bytes);
  return bytes.empty();
}

std::string url_encoded(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const bool unreserved = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                            c == '-' || c == '.' || c == '_' || c == '~';
    text += unreserved ? std::string{c} : escaped(c);
  }
  return text;
}

std::string as_text(std::string_view bytes, std::string_view also) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t size = character_size(bytes);
    const char first = bytes.front();
    const bool kept = size > 1 || (size == 1 && first >= ' ' && first != 0x7F &&
                                   also.find(first) == std::string_view::npos);
    text += kept ? bytes.substr(0, size) : escaped(first);
    bytes.remove_prefix(kept ? size : 1);
  }
  return text;
}

}  // namespace tarry::sinks
