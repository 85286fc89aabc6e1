#pragma once

#include <functional>
#include <string>

#include "sim/runtime/socket.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

/// Runs the scenario's cluster and faults in real time, for real clients on loopback, until the process ends.
/// The brokers listen from `first_port` on or, if that is 0, on any free ports. `on_listening` gets their
/// addresses.
///
/// Throws ConfigError for a fault that needs an instance, or if a port is taken.
void serve(Scenario scenario, Port first_port, const std::function<void(const std::string&)>& on_listening);

}  // namespace tarry::sim
