#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

// How a record's bytes are carried where only text may stand. docs/sinks.md has the rules.
namespace tarry::sinks {

/// The target's protocol has no way to carry this record.
class EncodingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] bool is_utf8(std::string_view bytes);

/// Percent-encodes all but the characters that a URL never reserves.
std::string url_encoded(std::string_view bytes);

/// Percent-encodes control characters, bytes that are not UTF-8, and the characters in `also`.
std::string as_text(std::string_view bytes, std::string_view also = "");

}  // namespace tarry::sinks
