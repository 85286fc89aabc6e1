// The library's Engine: it checks the cluster, and then runs each route's RouteLoop on its own thread.

#include "tarry/engine.hpp"

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/config/validate.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/start/permissions.hpp"
#include "engine/kafka/start/preflight.hpp"
#include "engine/kafka/start/route_start.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/service/route_loop.hpp"

namespace tarry {

struct Engine::State {
  /// One for each route. It is null until the route has started, and while it is replaced.
  using Loops = std::vector<std::unique_ptr<service::RouteLoop>>;

  Config config;
  std::map<std::string, Handler> handlers;
  std::map<std::string, service::RouteMetrics> metrics;        ///< By route.
  std::map<std::string, std::int32_t> first_partition_counts;  ///< By topic. Set before the routes start.
  std::mutex mutex;                                            ///< Guards the members below.
  Loops* running = nullptr;
  bool stopped = false;
  std::exception_ptr failure;  ///< The first error that stopped a route. `run` throws it.

  /// Sets the loops that `stop` will stop. If `stop` was already called, it stops them now.
  void set_running_loops(Loops* loops) {
    const std::lock_guard lock{mutex};
    running = loops;
    if (stopped) stop_loops();
  }

  void stop(const std::exception_ptr& cause) {
    const std::lock_guard lock{mutex};
    stopped = true;
    if (!failure) failure = cause;
    stop_loops();
  }

  void stop_loops() const {
    if (running == nullptr) return;
    for (const auto& loop : *running) {
      if (loop) loop->stop();
    }
  }

  [[nodiscard]] Handler handler_of(const Route& route) const {
    const std::optional<std::string> name = handler_name(route);
    if (!name) return nullptr;
    if (const auto found = handlers.find(*name); found != handlers.end()) return found->second;
    throw ConfigError{
        fmt::format("the route {} needs the handler {}, which a C++ program must register with "
                    "Engine::handler",
                    quote(route.name), quote(*name))};
  }

  [[nodiscard]] std::string unreachable_message(const kafka::Preflight& preflight) const {
    const auto servers = config.kafka.find("bootstrap.servers");
    return fmt::format(
        "no broker answers at {}{}{}",
        servers != config.kafka.end() ? servers->second : config.kafka.at("metadata.broker.list"),
        preflight.last_error().empty() ? "" : ": ", preflight.last_error());
  }

  /// Waits for a broker, checks the topics and creates the stores. Returns false if the engine is stopped
  /// first.
  bool await_cluster() {
    kafka::Preflight preflight{config};
    preflight.check_properties();
    for (SteadyTime next_warning_at{}; !preflight.try_connect();) {
      if (const std::lock_guard lock{mutex}; stopped) return false;
      if (const SteadyTime now = os::read_clocks().steady; now >= next_warning_at) {
        log::warn("waiting, because {}", unreachable_message(preflight));
        next_warning_at = now + std::chrono::seconds{10};
      }
    }
    preflight.check();
    first_partition_counts = preflight.partition_counts();
    while (!preflight.create_stores()) {
      if (const std::lock_guard lock{mutex}; stopped) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds{500});
    }
    return true;
  }

  [[nodiscard]] std::unique_ptr<service::RouteLoop> make_loop(const Route& route) {
    return std::make_unique<service::RouteLoop>(route, handler_of(route), config, metrics.at(route.name));
  }

  /// Each route does this on its own thread, so that none waits for another's coordinator. Returns false if
  /// the engine is stopped first.
  bool establish_start(const Route& route) {
    const auto seen = first_partition_counts.find(route.from);
    const auto earlier_count =
        seen == first_partition_counts.end() ? std::nullopt : std::optional{seen->second};
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds{200})) {
      if (const std::lock_guard lock{mutex}; stopped) return false;
      try {
        kafka::RouteStart{route, config}.establish(earlier_count);
        return true;
      } catch (const kafka::QueryError& error) {
        log::warn("{}: waiting, because it {}", route.name, error.what());
      }
    }
  }

  /// The old loop is destroyed first, so that its sends cannot overtake the new one's.
  void replace_loop(std::unique_ptr<service::RouteLoop>& loop, const Route& route) {
    std::unique_lock lock{mutex};
    std::unique_ptr<service::RouteLoop> other = std::move(loop);
    lock.unlock();
    const SteadyTime join_may_arrive_until = other ? other->join_may_arrive_until() : SteadyTime{};
    other.reset();
    other = make_loop(route);
    other->inherit_unanswered_joins(join_may_arrive_until);
    lock.lock();
    loop = std::move(other);
    if (stopped) loop->stop();
  }

  void run_route(std::unique_ptr<service::RouteLoop>& loop, const Route& route) {
    const log::Scope about_route{{route.name}};
    try {
      if (!establish_start(route)) return;
      do replace_loop(loop, route);
      while (loop->run() == service::RouteLoop::Ending::needs_new_consumer);
    } catch (const ConfigError&) {
      stop(std::current_exception());
    } catch (const std::exception& error) {
      stop(std::make_exception_ptr(std::runtime_error{fmt::format("{}: {}", route.name, error.what())}));
    }
  }
};

Engine::Engine(Config config) : state_{std::make_unique<State>()} {
  state_->config = config::validated(std::move(config));
  for (const Route& route : state_->config.routes) state_->metrics.try_emplace(route.name, route);
}

Engine::Engine(const std::string& bootstrap_servers)
    : Engine{Config{.kafka = {{"bootstrap.servers", bootstrap_servers}}}} {}

Engine::~Engine() = default;

Engine& Engine::route(Route route) {
  config::add_route(state_->config.routes, std::move(route));
  const Route& added = state_->config.routes.back();
  state_->metrics.try_emplace(added.name, added);
  return *this;
}

Engine& Engine::handler(const std::string& name, Handler handler) {
  if (!handler || state_->handlers.contains(name)) {
    throw ConfigError{fmt::format("the handler {} is empty, or is registered twice", quote(name))};
  }
  state_->handlers[name] = std::move(handler);
  return *this;
}

Stats Engine::stats(const std::string& route) const { return state_->metrics.at(route).stats(); }

void Engine::check(Duration timeout) {
  config::check_runnable(state_->config);
  kafka::Preflight preflight{state_->config};
  preflight.check_properties();
  for (const SteadyTime start = os::read_clocks().steady; !preflight.try_connect();) {
    if (os::read_clocks().steady - start >= timeout)
      throw std::runtime_error{state_->unreachable_message(preflight)};
  }
  preflight.check();
  for (const Route& route : state_->config.routes) {
    try {
      kafka::check_permissions(route, state_->config.kafka);
      kafka::RouteStart{route, state_->config}.check();
    } catch (const kafka::QueryError& error) {
      throw std::runtime_error{fmt::format("{}: {}", route.name, error.what())};
    }
  }
}

void Engine::run() {
  const Config& config = state_->config;
  config::check_runnable(config);
  // Report a missing handler before waiting for a broker.
  for (const Route& route : config.routes) std::ignore = state_->handler_of(route);
  if (!state_->await_cluster()) return;

  State::Loops loops(config.routes.size());

  state_->set_running_loops(&loops);
  std::vector<std::thread> threads;
  try {
    for (auto& loop : loops) {
      threads.emplace_back(&State::run_route, state_.get(), std::ref(loop), config.routes[threads.size()]);
    }
  } catch (...) {
    state_->stop(std::current_exception());
  }
  for (std::thread& thread : threads) thread.join();
  state_->set_running_loops(nullptr);
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void Engine::stop() { state_->stop(nullptr); }

}  // namespace tarry
