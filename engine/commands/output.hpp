#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "engine/sinks/escape.hpp"
#include "tarry/message.hpp"

// How a record's key or id appears in a command's output.
namespace tarry::commands {

/// Safe for a terminal: control characters, and bytes that are not UTF-8, are percent-encoded.
inline std::string as_cell(const Bytes& bytes) {
  if (!bytes) return "-";
  std::string text = sinks::as_text(*bytes);
  // The C1 control characters, which UTF-8 writes as 0xC2 and a byte below 0xA0.
  for (std::size_t at = 0; (at = text.find('\xC2', at)) != std::string::npos; ++at) {
    if (static_cast<unsigned char>(text.at(at + 1)) < 0xA0)
      text.replace(at, 2, sinks::url_encoded(text.substr(at, 2)));
  }
  return text;
}

/// Exact if it is UTF-8, and otherwise as in a table.
inline nlohmann::ordered_json as_json(const Bytes& bytes) {
  if (!bytes) return nullptr;
  return sinks::is_utf8(*bytes) ? *bytes : as_cell(bytes);
}

inline std::string as_line(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::ordered_json::error_handler_t::replace);
}

/// Whether an operator's text names these bytes, either exactly or as the output shows them.
inline bool names(const std::string& text, const Bytes& bytes) {
  return bytes && (*bytes == text || as_cell(bytes) == text);
}

}  // namespace tarry::commands
