#pragma once

#include <string>

#include "engine/config/config_file.hpp"

namespace tarry::sim {

/// Leaves out the addresses and credentials, and refuses the Kafka properties that cannot be simulated.
config::PropertyRule simulation_rule();

/// Without the settings of the `tarry` program, such as where it serves metrics.
Config engine_only(Config config);

Properties for_simulation(Properties properties, const std::string& bootstrap_servers);

}  // namespace tarry::sim
