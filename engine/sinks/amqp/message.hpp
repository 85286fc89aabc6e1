#pragma once

#include <string>
#include <vector>

#include "engine/sinks/amqp/template.hpp"

namespace tarry::sinks::amqp {

/// A record as an AMQP message.
struct Message {
  core::Send send;
  std::string exchange;
  std::string routing_key;
  std::string id;
  std::vector<Header> headers;  ///< No two have one name, and the broker acts on none.
};

/// Makes a route's publications.
class MessageBuilder {
 public:
  /// Throws ConfigError.
  explicit MessageBuilder(const Route& route);

  /// Throws EncodingError.
  [[nodiscard]] Message compose(core::Send send) const;

 private:
  Route route_;
  Template exchange_;
  Template routing_key_;
};

}  // namespace tarry::sinks::amqp
