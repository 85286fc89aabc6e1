#pragma once

#include <string>
#include <vector>

#include "engine/sinks/amqp/template.hpp"

namespace tarry::sinks::amqp {

/// A record as an AMQP message.
struct Publication {
  core::Send send;
  std::string exchange;
  std::string routing_key;
  std::string id;
  std::vector<Header> headers;  ///< No two have one name, and the broker acts on none.
};

/// Makes a route's publications.
class Composer {
 public:
  /// Throws ConfigError.
  explicit Composer(const Route& route);

  /// Throws Unrepresentable.
  [[nodiscard]] Publication compose(core::Send send) const;

 private:
  Route route_;
  Template exchange_;
  Template routing_key_;
};

}  // namespace tarry::sinks::amqp
