#pragma once

#include <string>

#include "tarry/config.hpp"

namespace tarry::sim {

/// Throws ConfigError for a Kafka property that needs something which the mock cluster lacks.
void check_simulable(const std::string& name, const std::string& value);

/// Without those on how to reach and log in to a real cluster.
Properties without_connection(Properties properties);

/// A production file's properties, pointed at the simulated cluster.
Properties for_simulation(Properties properties, const std::string& bootstrap_servers);

}  // namespace tarry::sim
