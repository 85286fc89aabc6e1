#pragma once

#include <string>
#include <string_view>

// Turns a record's arbitrary bytes into text, for places such as an HTTP header or an AMQP routing key that
// allow only text. docs/sinks.md says which encoding is used where.
namespace tarry::sinks {

/// Whether the bytes are well-formed UTF-8. Overlong forms and surrogates are not.
[[nodiscard]] bool is_utf8(std::string_view bytes);

/// Percent-encodes every byte except ASCII letters, digits and the four characters `-._~`.
std::string url_encoded(std::string_view bytes);

/// Leaves readable UTF-8 as it is. Percent-encodes ASCII control characters, bytes that are not UTF-8, and
/// the ASCII characters in `also_escape`. The result can be decoded only if those include '%'.
std::string as_text(std::string_view bytes, std::string_view also_escape = "");

}  // namespace tarry::sinks
