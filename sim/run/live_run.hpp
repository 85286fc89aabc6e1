#pragma once

#include <filesystem>
#include <string>

#include "sim/run/run.hpp"

namespace tarry::sim {

struct LiveOptions {
  std::string brokers{};
  /// A program that is called with "stop N" and "start N", for `broker-restart`.
  std::string broker_command{};
};

/// Throws ConfigError, which names whatever in the scenario cannot be done on a real cluster.
void check_can_run_live(const Scenario& scenario, const LiveOptions& options);

/// Plays the scenario in real time, with real `tarry` processes, on topics and groups of its own, which it
/// removes afterwards. It is judged as a simulated run is.
Result run_live(const RunRequest& request, const LiveOptions& options);

}  // namespace tarry::sim
