#pragma once

#include "sim/scenario/first_scenario.hpp"

namespace tarry::sim {

/// `tarry-sim init`: prints a first scenario. Throws ConfigError if the service's names make it invalid.
void init_command(const ServiceDescription& service);

}  // namespace tarry::sim
