#pragma once

#include <memory>
#include <string>

#include "tarry/config.hpp"

namespace tarry {

/// Delays and forwards records, at least once and in order:
///
///     tarry::Engine engine{"localhost:9092"};
///     engine.route({.from = "delay-30m", .to = "orders-expired", .delay = 30min});
///     engine.run();
///
/// Engines with the same routes share the partitions between them. Logs go to spdlog's default logger.
class Engine {
 public:
  /// Throws ConfigError.
  explicit Engine(Config config);
  explicit Engine(const std::string& bootstrap_servers);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  /// `run` must have returned.
  ~Engine();

  /// Adds a route, before `run`. Throws ConfigError and then leaves the engine as it was.
  Engine& route(Route route);

  /// Forwards until `stop`, on a thread for each route. Unreachable brokers are waited for. Throws
  /// ConfigError if librdkafka refuses the properties, and std::runtime_error if a route cannot go on;
  /// the other routes have then handed over, and whatever was not forwarded is still uncommitted.
  void run();

  /// Makes `run` finish its sends, commit, leave the groups and return. It is final, and may be called
  /// from any thread, before `run` too, but not from a signal handler.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarry
