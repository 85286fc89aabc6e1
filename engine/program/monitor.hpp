#pragma once

#include <memory>

#include "tarry/engine.hpp"

namespace tarry::program {

/// Serves /metrics, /healthz and /readyz on `config.metrics`, for as long as it lives.
class Monitor {
 public:
  /// The engine must outlive it. Throws ConfigError if it cannot listen there.
  Monitor(const Config& config, const Engine& engine);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace tarry::program
