#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tarry/config.hpp"

// What kind of thing a route's `to` names.
namespace tarry {

/// NAME, if it is "handler:NAME".
inline std::optional<std::string> handler_name(const Route& route) {
  constexpr std::string_view prefix = "handler:";
  if (!route.to.starts_with(prefix)) return std::nullopt;
  return route.to.substr(prefix.size());
}

inline bool has_kafka_target(const Route& route) { return route.to.find(':') == std::string::npos; }

/// See core::Placement.
inline bool pins_placement(const Route& route) {
  return route.ordering == Ordering::partition && has_kafka_target(route);
}

}  // namespace tarry
