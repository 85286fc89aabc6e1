#pragma once

#include <charconv>
#include <cstdint>
#include <exception>
#include <string_view>

namespace tarry::sim {

/// Reads a text from left to right, for the recorder's decoders. The text must outlive the cursor.
class TextCursor {
 public:
  /// Thrown when the text does not continue as the caller requires.
  class Damaged : public std::exception {};

  static void require(bool holds) {
    if (!holds) throw Damaged{};
  }

  explicit TextCursor(std::string_view text) : rest_{text} {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  /// Moves past `prefix` if the text continues with it, and returns whether it does.
  bool skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  void expect(std::string_view prefix) { require(skip(prefix)); }

  char character() {
    require(!at_end());
    return take(1).front();
  }

  /// The text up to the next `delimiter`, or all the rest if there is none. The delimiter stays unread.
  std::string_view until(char delimiter) { return take(rest_.find(delimiter)); }

  /// A decimal number from 0 to `most`.
  std::int64_t decimal(std::int64_t most = INT64_MAX) {
    const std::string_view digits = take(rest_.find_first_not_of("0123456789"));
    std::int64_t number = 0;
    require(std::from_chars(digits.begin(), digits.end(), number).ec == std::errc{} && number <= most);
    return number;
  }

 private:
  std::string_view take(std::size_t at_most) {
    const std::string_view taken = rest_.substr(0, at_most);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

}  // namespace tarry::sim
