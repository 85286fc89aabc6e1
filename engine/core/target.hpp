#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// The topics that the route reads and writes.
inline std::vector<std::string> topics_of(const Route& route) {
  std::vector<std::string> topics{route.from};
  if (has_kafka_target(route)) topics.push_back(route.to);
  if (!route.dead_letter.empty()) topics.push_back(route.dead_letter);
  return topics;
}

/// See core::Placement.
inline bool pins_placement(const Route& route) {
  return route.ordering == Ordering::partition && has_kafka_target(route);
}

}  // namespace tarry
