#pragma once

#include <string>

#include "sim/run/result.hpp"
#include "sim/run/run_request.hpp"

// Runs a scenario in real time, with real `tarry` processes and a real Kafka cluster.
namespace tarry::sim {

struct LiveOptions {
  std::string brokers{};  ///< The cluster's `bootstrap.servers`.
  /// The program that the fault `broker-restart` calls, with the arguments "stop N" and later "start N".
  std::string broker_command{};
};

/// Throws ConfigError, which names the part of the scenario that cannot be done on a real cluster.
void check_can_run_live(const Scenario& scenario, const LiveOptions& options);

/// Runs a scenario that `check_can_run_live` accepts, and applies the same checks as a simulated run does.
/// The run creates topics and groups with a random prefix, and deletes them afterwards. It replaces spdlog's
/// default logger. A failure of the cluster or of the harness gives a result with the verdict `error`.
Result run_live(const RunRequest& request, const LiveOptions& options);

}  // namespace tarry::sim
