#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarry/config.hpp"

// Questions about a route's target, which its `to` setting names.
namespace tarry {

enum class Target : std::uint8_t { kafka, handler, amqp, http };

inline Target target_of(const Route& route) {
  if (route.to.starts_with("handler:")) return Target::handler;
  if (route.to.starts_with("amqp://") || route.to.starts_with("amqps://")) return Target::amqp;
  return route.to.starts_with("http://") || route.to.starts_with("https://") ? Target::http : Target::kafka;
}

/// NAME, if the target is "handler:NAME".
inline std::optional<std::string> handler_name(const Route& route) {
  if (target_of(route) != Target::handler) return std::nullopt;
  return route.to.substr(route.to.find(':') + 1);
}

inline bool has_kafka_target(const Route& route) { return target_of(route) == Target::kafka; }
inline bool has_url_target(const Route& route) {
  return target_of(route) == Target::amqp || target_of(route) == Target::http;
}

inline constexpr std::string_view cluster_scheme = "kafka://";

/// CLUSTER, if the target is "kafka://CLUSTER/TOPIC".
inline std::optional<std::string> target_cluster(const Route& route) {
  if (!route.to.starts_with(cluster_scheme)) return std::nullopt;
  const std::string rest = route.to.substr(cluster_scheme.size());
  return rest.substr(0, rest.find('/'));
}

/// The topic of a Kafka target, in whichever cluster.
inline std::string target_topic(const Route& route) {
  const std::optional<std::string> cluster = target_cluster(route);
  return cluster ? route.to.substr(std::min(cluster_scheme.size() + cluster->size() + 1, route.to.size()))
                 : route.to;
}

inline const Properties& target_properties(const Route& route, const Config& config) {
  const std::optional<std::string> cluster = target_cluster(route);
  return cluster ? config.clusters.at(*cluster) : config.kafka;
}

/// The most sends that the route may have in flight. A Kafka target has no such limit, because Kafka's
/// producer keeps records in order by itself.
inline std::optional<std::size_t> concurrency_of(const Route& route) {
  if (has_kafka_target(route)) return std::nullopt;
  return target_of(route) == Target::amqp ? route.amqp.window : route.concurrency;
}

/// The Kafka topics to which the route delivers records, not counting dead letters.
inline std::vector<std::string> delivery_topics_of(const Route& route) {
  if (!has_kafka_target(route)) return {};
  std::vector topics{target_topic(route)};
  topics.insert(topics.end(), route.targets.begin(), route.targets.end());
  return topics;
}

/// The same, if they are in the source's cluster.
inline std::vector<std::string> target_topics(const Route& route) {
  return target_cluster(route) ? std::vector<std::string>{} : delivery_topics_of(route);
}

/// Every topic of the source's cluster that the route reads or writes, except its store.
inline std::vector<std::string> topics_of(const Route& route) {
  std::vector<std::string> topics = target_topics(route);
  topics.insert(topics.begin(), route.from);
  if (!route.dead_letter.empty()) topics.push_back(route.dead_letter);
  return topics;
}

inline std::vector<std::string> topics_and_store_of(const Route& route) {
  std::vector<std::string> topics = topics_of(route);
  if (!route.store.empty()) topics.push_back(route.store);
  return topics;
}

/// Whether each record must keep its target partition even if the target grows. See TargetPartitionCounts.
inline bool pins_target_partitions(const Route& route) {
  if (route.ordering != Ordering::partition || !has_kafka_target(route)) return false;
  // A transaction of a schedule route delivers a partition's due records together or not at all.
  return route.schedule == Schedule::none || route.guarantee == Guarantee::at_least_once;
}

}  // namespace tarry
