#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "tarry/config.hpp"
#include "tarry/message.hpp"
#include "tarry/stats.hpp"

namespace tarry {

/// An ordered consumer. Returning finishes the record, and any exception is a failure, for the route's retry
/// policy. It is called on several threads at once, but never for two records that must keep their order.
using Handler = std::function<void(const Message&)>;

/// For a handler to throw when no retry can help: the record is given up at once.
class Reject : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Delays and forwards records in order, losing none:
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

  /// Registers, before `run`, the function behind the target "handler:NAME". Throws ConfigError.
  Engine& handler(const std::string& name, Handler handler);

  /// Holds the routes against the cluster: their topics exist, and each source keeps its records for longer
  /// than the delay. Throws ConfigError if not, and std::runtime_error if no broker answers in time.
  void check(Duration patience = std::chrono::seconds{10});

  /// Waits for the brokers, makes those checks, creates any store that is missing, and forwards until `stop`,
  /// on a thread for each route. Throws ConfigError, or std::runtime_error if a route cannot go on; the other
  /// routes have then handed over, and whatever was not forwarded is still uncommitted.
  void run();

  /// Makes `run` finish its sends and calls, commit, leave the groups and return. It is final, and may be
  /// called from any thread, before `run` too, but not from a signal handler.
  void stop();

  /// From any thread, once the routes are added. Throws std::out_of_range if no route has that name.
  [[nodiscard]] Stats stats(const std::string& route) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarry
