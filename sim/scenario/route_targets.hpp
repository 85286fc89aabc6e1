#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tarry/config.hpp"

// Where a route's records should go, according to docs/configuration.md. The checks rely on these answers, so
// they are worked out without the engine's code. A bug there could otherwise hide itself.
namespace tarry::sim {

enum class TargetKind : std::uint8_t { kafka, handler, amqp, http };

inline TargetKind target_kind(const Route& route) {
  const std::size_t colon = route.to.find(':');
  if (colon == std::string::npos) return TargetKind::kafka;
  if (route.to.starts_with("amqp")) return TargetKind::amqp;
  return route.to.starts_with("http") ? TargetKind::http : TargetKind::handler;
}

inline bool targets_kafka(const Route& route) { return target_kind(route) == TargetKind::kafka; }

/// Whether the route has no target at all, which only a subject other than the engine can mean.
inline bool only_consumes(const Route& route) { return route.to.empty(); }

/// Whether the target is RabbitMQ or an HTTP endpoint.
inline bool targets_url(const Route& route) {
  return target_kind(route) == TargetKind::amqp || target_kind(route) == TargetKind::http;
}

/// The inverse of the route's `rate`, if it has one.
inline std::optional<Duration> send_interval(const Route& route) {
  if (!route.rate) return std::nullopt;
  return std::chrono::round<Duration>(std::chrono::duration<double>{1 / *route.rate});
}

/// Returns NAME if the target is "handler:NAME".
inline std::optional<std::string> target_handler(const Route& route) {
  constexpr std::string_view scheme = "handler:";
  return route.to.starts_with(scheme) ? std::optional{route.to.substr(scheme.size())} : std::nullopt;
}

/// The topics to which the route delivers. Empty if its target is not Kafka.
inline std::vector<std::string> delivery_topics(const Route& route) {
  std::vector<std::string> topics;
  if (targets_kafka(route) && !only_consumes(route)) {
    topics = route.targets;
    topics.insert(topics.begin(), route.to);
  }
  return topics;
}

/// The route's source, then its delivery topics, then its dead-letter topic. The store is not included.
inline std::vector<std::string> route_topics(const Route& route) {
  std::vector topics{route.from};
  for (std::string& topic : delivery_topics(route)) topics.push_back(std::move(topic));
  if (!route.dead_letter.empty()) topics.push_back(route.dead_letter);
  return topics;
}

}  // namespace tarry::sim
