#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/service/route_loop.hpp"

namespace tarry::service {

/// The thread of one route. It establishes where the route begins, and then runs one RouteLoop after another,
/// so that no route waits for another's coordinator.
class RouteRunner {
 public:
  struct Setup {
    std::shared_ptr<const Config> config;
    Route route;
    Handler handler;
    std::shared_ptr<RouteMetrics> metrics;
    std::optional<std::int32_t> earlier_partition_count;  ///< See `kafka::RouteStart::establish`.
    /// Called on the route's thread if the route cannot go on.
    std::function<void(const std::exception_ptr&)> on_failure;
  };

  explicit RouteRunner(Setup setup) : setup_{std::move(setup)}, thread_{&RouteRunner::run, this} {}
  RouteRunner(const RouteRunner&) = delete;
  RouteRunner& operator=(const RouteRunner&) = delete;
  /// Stops the route, and waits for that.
  ~RouteRunner();

  /// Does not wait. May be called from any thread.
  void stop();

 private:
  void run();
  /// Returns false if the route is stopped first.
  bool establish_start();
  void replace_loop();
  std::unique_ptr<RouteLoop> take_loop();

  Setup setup_;
  kafka::KnownTopics known_topics_;  ///< Each loop takes over from the last.
  std::mutex mutex_;                 ///< Guards the next two. The route's thread may read `loop_` without it.
  bool stopped_ = false;
  std::unique_ptr<RouteLoop> loop_;
  std::thread thread_;
};

}  // namespace tarry::service
