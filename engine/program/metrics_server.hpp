#pragma once

#include <memory>

#include "tarry/engine.hpp"

namespace tarry::program {

/// The HTTP server of the `tarry` program. It listens on the address `config.metrics`, on threads of its own,
/// until it is destroyed.
///
/// /metrics gives Prometheus metrics. /healthz fails if a route's thread is stuck. /readyz fails if a route
/// is not in its consumer group, or is stopping.
class MetricsServer {
 public:
  /// The engine must outlive the server. Throws ConfigError if it cannot listen on the address.
  MetricsServer(const Config& config, const Engine& engine);
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  ~MetricsServer();

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace tarry::program
