#pragma once

#include <string>
#include <vector>

#include "engine/sinks/name_template.hpp"

namespace tarry::sinks::amqp {

/// AMQP's limit for a "short string", such as an exchange, a routing key, a message id or a header's name.
inline constexpr std::size_t max_short_string_bytes = 255;

/// A record in the form in which it is published to RabbitMQ. The body is the value of `send.record`.
struct Message {
  core::Send send;
  std::string exchange;
  std::string routing_key;
  std::string id;               ///< The record id, which becomes the AMQP message id.
  std::vector<Header> headers;  ///< The names are unique, and none has a meaning to the broker.
};

/// Turns a route's records into AMQP messages: it chooses the exchange and routing key, and converts the
/// headers.
class MessageBuilder {
 public:
  /// Throws ConfigError if a template is invalid, or the source's name is too long for a message id.
  explicit MessageBuilder(const Route& route);

  /// Throws EncodingError if a name is too long for AMQP, or the record makes the exchange's name empty.
  [[nodiscard]] Message build(core::Send send) const;

 private:
  Route route_;
  NameTemplate exchange_;
  NameTemplate routing_key_;
};

}  // namespace tarry::sinks::amqp
