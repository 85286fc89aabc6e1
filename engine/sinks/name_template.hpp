#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/dispatch/send.hpp"

namespace tarry::sinks {

/// The template from which a route makes each record's AMQP exchange, routing key or HTTP path. It is text
/// with the fields {key}, {topic}, {partition} and {header:NAME}. "{{" and "}}" stand for literal braces.
class NameTemplate {
 public:
  using Encoder = std::function<std::string(std::string_view bytes)>;

  /// `setting` is the name to use in error messages, and must outlive the template. `topic` is the route's
  /// source. Throws ConfigError if the text is malformed.
  NameTemplate(std::string_view text, const char* setting, const std::string& topic);

  /// `encode` turns a key or a header's value into text. A null key or a missing header counts as empty.
  [[nodiscard]] std::string fill(const core::Send& send, const Encoder& encode) const;
  /// The result if every key and header had this text.
  [[nodiscard]] std::string fill_with(const std::string& text) const;
  [[nodiscard]] const char* setting() const { return setting_; }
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

}  // namespace tarry::sinks
