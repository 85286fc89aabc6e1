#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::amqp {

inline constexpr std::size_t longest_short_string = 255;

/// Text with {key}, {topic}, {partition} and {header:NAME} in it. "{{" and "}}" stand for braces.
class Template {
 public:
  /// `setting` names it in errors. Throws ConfigError.
  Template(std::string_view text, const char* setting, const std::string& topic);

  /// Throws EncodingError.
  [[nodiscard]] std::string fill(const core::Send& send) const;
  [[nodiscard]] bool is_fixed() const { return parts_.size() == 1; }

 private:
  struct Part {
    enum class Kind : std::uint8_t { text, key, partition, header };
    Kind kind = Kind::text;
    std::string text{};
  };

  void add_field(std::string_view field, const std::string& topic);

  const char* setting_;
  std::vector<Part> parts_{Part{}};  ///< The last is text.
};

}  // namespace tarry::sinks::amqp
