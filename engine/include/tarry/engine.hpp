#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "tarry/config.hpp"
#include "tarry/message.hpp"
#include "tarry/stats.hpp"

namespace tarry {

/// Your function, as the target of a route. If it returns, the record is delivered. If it throws, the record
/// is retried according to the route's `retry`. It is called on several threads at once, but never at the
/// same time for two records that must stay in order.
using Handler = std::function<void(const Message&)>;

/// A handler throws this when no retry can help. The engine then gives up on the record at once.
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
/// Engines with the same routes divide the partitions between them, as any consumer group does. Logs go to
/// spdlog's default logger.
class Engine {
 public:
  /// Throws ConfigError.
  explicit Engine(Config config);
  explicit Engine(const std::string& bootstrap_servers);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  /// Do not destroy the engine while `run` is running.
  ~Engine();

  /// Adds a route. Call it before `run`. If it throws ConfigError, the engine is unchanged.
  Engine& route(Route route);

  /// Registers the function for the target "handler:NAME". Call it before `run`. Throws ConfigError.
  Engine& handler(const std::string& name, Handler handler);

  /// Checks that the routes' topics exist, and that each source retains its records for longer than the
  /// delay. Throws ConfigError if not, and std::runtime_error if no broker answers within `timeout`.
  void check(Duration timeout = std::chrono::seconds{10});

  /// Forwards records, on one thread for each route, and blocks until `stop` is called. First it waits for
  /// the brokers, makes the checks of `check`, and creates any missing store.
  ///
  /// Throws ConfigError, or std::runtime_error if a route cannot continue. By then the other routes have
  /// stopped in an orderly way. Records that were not forwarded are still uncommitted, so none is lost.
  void run();

  /// Replaces the configuration. Routes whose settings and clusters are unchanged go on undisturbed. The
  /// others stop in an orderly way, or start. Any thread may call this, and it blocks until the old routes
  /// have stopped.
  ///
  /// First it makes the checks of `check` for the routes that would start. If that throws, nothing has
  /// changed.
  void reload(Config config);

  /// Makes `run` finish the sends and handler calls in flight, commit, leave the consumer groups and return.
  /// A stopped engine cannot run again. Any thread may call this, even before `run`, but a signal handler may
  /// not.
  void stop();

  /// Returns a route's counters. Any thread may call this once all routes are added. Throws std::out_of_range
  /// if no route has that name.
  [[nodiscard]] Stats stats(const std::string& route) const;
  /// The counters of all routes, by name.
  [[nodiscard]] std::map<std::string, Stats> stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarry
