#pragma once

#include "engine/config/config_file.hpp"

// How an engine configuration is adapted for a scenario. This header exposes the engine's parser, so only
// sim/scenario may include it.
namespace tarry::sim {

/// The rule with which the engine's parser reads a configuration for a simulated run. The rule leaves out
/// addresses and credentials, and refuses the Kafka properties that cannot be simulated.
config::ReadOptions simulation_rule();

/// Drops the settings that only the program `tarry` uses, such as the address of its metrics server.
Config without_program_settings(Config config);

}  // namespace tarry::sim
