#include "engine/sinks/escape.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <boost/locale/utf.hpp>
#include <new>

#include "engine/base/handle.hpp"

namespace tarry::sinks {
namespace {

namespace utf = boost::locale::utf;

/// The number of bytes in the first UTF-8 character, or 0 if there is no well-formed one.
std::size_t first_character_size(std::string_view bytes) {
  std::string_view::const_iterator next = bytes.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(next, bytes.end());
  return code == utf::illegal || code == utf::incomplete ? 0 : static_cast<std::size_t>(next - bytes.begin());
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  while (const std::size_t size = first_character_size(bytes)) bytes.remove_prefix(size);
  return bytes.empty();
}

std::string url_encoded(std::string_view bytes) {
  // libcurl fails on input of more than about 8 MB, so it gets the bytes in pieces. A piece is never empty,
  // because libcurl would take a length of 0 to mean a C string.
  constexpr std::size_t max_piece_bytes = std::size_t{1} << 20;
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += max_piece_bytes) {
    const std::string_view piece = bytes.substr(start, max_piece_bytes);
    const Handle<char, curl_free> encoded{
        curl_easy_escape(nullptr, piece.data(), static_cast<int>(piece.size()))};
    if (!encoded) throw std::bad_alloc{};
    text += encoded.get();
  }
  return text;
}

std::string as_text(std::string_view bytes, std::string_view also_escape) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t size = first_character_size(bytes);
    const char first = bytes.front();
    const bool keep = size > 1 || (size == 1 && first >= ' ' && first != 0x7F &&
                                   also_escape.find(first) == std::string_view::npos);
    text += keep ? bytes.substr(0, size) : fmt::format("%{:02X}", static_cast<unsigned char>(first));
    bytes.remove_prefix(keep ? size : 1);
  }
  return text;
}

}  // namespace tarry::sinks
