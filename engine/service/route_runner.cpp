#include "engine/service/route_runner.hpp"

#include <utility>

#include "engine/kafka/start/route_start.hpp"
#include "engine/kafka/start/target_cluster.hpp"
#include "engine/os/log.hpp"

namespace tarry::service {

RouteRunner::~RouteRunner() {
  stop();
  thread_.join();
}

void RouteRunner::stop() {
  const std::lock_guard lock{mutex_};
  stopped_ = true;
  if (loop_) loop_->stop();
}

void RouteRunner::run() {
  const std::string& name = setup_.route.name;
  const log::Scope about_route{{name}};
  try {
    if (!establish_start()) return;
    do replace_loop();
    while (loop_->run() == RouteLoop::Ending::needs_new_consumer);
  } catch (const ConfigError&) {
    setup_.on_failure(std::current_exception());
  } catch (const std::exception& error) {
    setup_.on_failure(std::make_exception_ptr(std::runtime_error{fmt::format("{}: {}", name, error.what())}));
  }
  take_loop();
}

bool RouteRunner::establish_start() {
  const Route& route = setup_.route;
  try {
    known_topics_.in_target_cluster = kafka::check_second_cluster(route, *setup_.config);
  } catch (const kafka::QueryError& error) {
    log::warn("{}: {}", route.name, error.what());
  }
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{200})) {
    if (const std::lock_guard lock{mutex_}; stopped_) return false;
    try {
      kafka::RouteStart start{route, *setup_.config};
      start.establish(setup_.earlier_partition_count);
      known_topics_.in_source_cluster = start.identify_topics();
      return true;
    } catch (const kafka::QueryError& error) {
      log::warn("{}: waiting, because it {}", route.name, error.what());
    }
  }
}

// The old loop is destroyed first, so that its sends cannot overtake the new one's.
void RouteRunner::replace_loop() {
  const SteadyTime join_may_arrive_until = loop_ ? loop_->join_may_arrive_until() : SteadyTime{};
  take_loop();
  auto loop = std::make_unique<RouteLoop>(setup_.route, setup_.handler, *setup_.config, *setup_.metrics,
                                          known_topics_);
  loop->inherit_unanswered_joins(join_may_arrive_until);
  const std::lock_guard lock{mutex_};
  loop_ = std::move(loop);
  if (stopped_) loop_->stop();
}

std::unique_ptr<RouteLoop> RouteRunner::take_loop() {
  const std::lock_guard lock{mutex_};
  return std::move(loop_);
}

}  // namespace tarry::service
