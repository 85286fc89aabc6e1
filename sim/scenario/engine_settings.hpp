#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tarry/config.hpp"

// The simulator's access to the engine's configuration code: the settings that the engine derives, its
// validation and its file parser. The simulator uses these to decide how long to wait and what to generate,
// without including the engine's private headers.
namespace tarry::sim {

/// The timeouts of the engine's Kafka clients.
struct ClientTimeouts {
  Duration session;
  Duration heartbeat;
  Duration metadata_refresh;
  Duration request;
  Duration rebalance;
  Duration transaction;
};

ClientTimeouts client_timeouts(const Properties& properties);

/// Whether the loaded librdkafka has the consumer group protocol of KIP-848.
bool supports_consumer_protocol();

/// How often a route with key order counts the partitions of its source.
Duration partition_count_interval(const Properties& properties);

/// The `linger.ms` of a route's producer.
Duration producer_linger(const Properties& properties);

/// The `fetch.wait.max.ms` of a route's consumer, when the consumer may prefetch `prefetch_bytes`.
Duration consumer_fetch_wait(const Properties& properties, std::size_t prefetch_bytes);

/// The sum of a record's backoffs before the route gives up on it. Empty if the route retries for ever.
std::optional<Duration> total_backoff(const Route& route);

/// How many failing records the route can retry at the same time.
std::size_t concurrent_retries(const Route& route);

/// The topic from which the route reads its commands.
std::string command_topic(const Route& route);

/// Fills in the route's defaults, validates the route, and appends it to `routes`. Throws ConfigError.
void add_validated_route(std::vector<Route>& routes, Route route);

/// Reads a configuration file of `tarry` for use in a simulated run. Addresses, credentials and the settings
/// for metrics and logs are left out. Throws ConfigError, also for a property that cannot be simulated.
Config load_engine_config(const std::filesystem::path& file);

/// False for a Kafka property that would break the engine's guarantees, such as `enable.auto.commit = true`.
bool engine_accepts_property(const std::string& name, const std::string& value);

}  // namespace tarry::sim
