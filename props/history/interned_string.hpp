#pragma once

#include <string>
#include <string_view>

namespace tarry::props {

/// A string of which the process keeps one copy, until it ends. A history names the same few topics, routes
/// and keys millions of times, and this takes a quarter of the room of a std::string. Thread-safe.
class InternedString {
 public:
  InternedString() = default;
  InternedString(std::string_view text);
  InternedString(const std::string& text) : InternedString{std::string_view{text}} {}
  InternedString(const char* text) : InternedString{std::string_view{text}} {}

  [[nodiscard]] const std::string& str() const { return text_ != nullptr ? *text_ : empty_text(); }
  operator const std::string&() const { return str(); }
  [[nodiscard]] bool empty() const { return text_ == nullptr; }

  bool operator==(const InternedString&) const = default;
  bool operator==(const std::string& text) const { return str() == text; }

 private:
  static const std::string& empty_text();

  const std::string* text_ = nullptr;  ///< Null for the empty string.
};

}  // namespace tarry::props
