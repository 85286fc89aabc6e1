#pragma once

#include <memory>

#include "tarry/engine.hpp"

namespace tarry::program {

/// Serves /metrics, /healthz and /readyz on `config.metrics`, for as long as it lives.
class MetricsServer {
 public:
  /// The engine must outlive it. Throws ConfigError if it cannot listen there.
  MetricsServer(const Config& config, const Engine& engine);
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  ~MetricsServer();

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace tarry::program
