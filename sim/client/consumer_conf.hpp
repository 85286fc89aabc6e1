#pragma once

#include <string>

#include "sim/client/client.hpp"

// Configurations for the consumers that the simulator itself runs against a real cluster. `properties` are
// the scenario's Kafka properties, which say how to reach the cluster. Both functions throw ConfigError.
namespace tarry::sim::client {

/// For a `read_committed` consumer that never commits, and that recovers quickly from a broker's restart.
/// A `client.id` in `properties` replaces `client_id`.
Conf consumer_conf(const std::string& client_id, const Properties& properties);

/// For a consumer that can join the route's group. It has the same assignor as the route's instances.
Conf group_member_conf(const Route& route, const Properties& properties);

}  // namespace tarry::sim::client
