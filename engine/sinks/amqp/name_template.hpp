#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks::amqp {

/// AMQP's limit for a "short string", such as an exchange, a routing key, a message id or a header's name.
inline constexpr std::size_t max_short_string_bytes = 255;

/// The template from which a route makes each record's AMQP exchange or routing key. It is text with the
/// fields {key}, {topic}, {partition} and {header:NAME}. "{{" and "}}" stand for literal braces.
class NameTemplate {
 public:
  /// `setting` is the name to use in error messages, and must outlive the template. `topic` is the route's
  /// source. Throws ConfigError if the text is malformed or too long.
  NameTemplate(std::string_view text, const char* setting, const std::string& topic);

  /// A null key or a missing header counts as empty. Throws EncodingError if the result is too long for AMQP.
  [[nodiscard]] std::string fill(const core::Send& send) const;
  /// Whether the result is the same for every record.
  [[nodiscard]] bool is_fixed() const { return parts_.size() == 1; }

 private:
  struct Part {
    enum class Kind : std::uint8_t { text, key, partition, header };
    Kind kind = Kind::text;
    std::string text{};  ///< The literal text, or the header's name.
  };

  void add_field(std::string_view field, const std::string& topic);

  const char* setting_;
  std::vector<Part> parts_{Part{}};  ///< The last part is always literal text, which may be empty.
};

}  // namespace tarry::sinks::amqp
