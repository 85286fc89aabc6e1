// The library's Engine: it checks the cluster, and keeps a RouteRunner for each route of its configuration.

#include "tarry/engine.hpp"

#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/config/validate.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/start/permissions.hpp"
#include "engine/kafka/start/preflight.hpp"
#include "engine/kafka/start/route_start.hpp"
#include "engine/kafka/start/target_cluster.hpp"
#include "engine/os/clocks.hpp"
#include "engine/os/log.hpp"
#include "engine/service/route_runner.hpp"

namespace tarry {
namespace {

constexpr Duration reload_timeout = std::chrono::seconds{10};

std::string unreachable_message(const Config& config, const kafka::Preflight& preflight) {
  const auto servers = config.kafka.find("bootstrap.servers");
  return fmt::format(
      "no broker answers at {}{}{}",
      servers != config.kafka.end() ? servers->second : config.kafka.at("metadata.broker.list"),
      preflight.last_error().empty() ? "" : ": ", preflight.last_error());
}

/// Checks the routes that `preflight` was made for. They are among those of `config`.
void check_against_cluster(const Config& config, const std::vector<Route>& routes,
                           kafka::Preflight& preflight, Duration timeout) {
  preflight.check_properties();
  for (const SteadyTime start = os::read_clocks().steady; !preflight.try_connect();) {
    if (os::read_clocks().steady - start >= timeout)
      throw std::runtime_error{unreachable_message(config, preflight)};
  }
  preflight.check();
  for (const Route& route : routes) {
    try {
      kafka::check_permissions(route, config.kafka);
      kafka::check_second_cluster(route, config);
      kafka::RouteStart{route, config}.check();
    } catch (const kafka::QueryError& error) {
      throw std::runtime_error{fmt::format("{}: {}", route.name, error.what())};
    }
  }
}

/// Whether a route of `config` runs just as it does under `other`.
bool is_unchanged(const Route& route, const Config& config, const Config& other) {
  return std::ranges::count(other.routes, route) > 0 && config.kafka == other.kafka &&
         config.max_buffered == other.max_buffered &&
         target_properties(route, config) == target_properties(route, other);
}

}  // namespace

struct Engine::State {
  using Runners = std::map<std::string, std::unique_ptr<service::RouteRunner>>;

  std::map<std::string, Handler> handlers;
  std::mutex reload_mutex;  ///< Held while routes are started or waited for. It is taken before `mutex`.
  std::mutex mutex;         ///< Guards the members below.
  std::condition_variable stop_requested;
  std::shared_ptr<const Config> config;
  std::map<std::string, std::shared_ptr<service::RouteMetrics>> metrics;  ///< By route.
  Runners runners;
  bool has_started = false;
  bool stopped = false;
  std::exception_ptr failure;  ///< The first error that stopped a route. `run` throws it.

  std::shared_ptr<const Config> current_config() {
    const std::lock_guard lock{mutex};
    return config;
  }

  /// Keeps the counters of the routes that stay as they are.
  void set_config(Config next) {
    const std::lock_guard lock{mutex};
    auto earlier = std::exchange(metrics, {});
    for (const Route& route : next.routes) {
      const bool keeps_counters = config && std::ranges::count(config->routes, route) > 0;
      metrics[route.name] =
          keeps_counters ? earlier.at(route.name) : std::make_shared<service::RouteMetrics>(route);
    }
    config = std::make_shared<const Config>(std::move(next));
  }

  void stop(const std::exception_ptr& cause) {
    const std::lock_guard lock{mutex};
    stopped = true;
    if (!failure) failure = cause;
    for (const auto& [name, runner] : runners) runner->stop();
    stop_requested.notify_all();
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

  void check_runnable(const Config& candidate) const {
    config::check_runnable(candidate);
    for (const Route& route : candidate.routes) std::ignore = handler_of(route);
  }

  /// Waits for a broker, checks the topics, creates the stores and starts the routes. Returns early if the
  /// engine is stopped or reloaded first.
  void try_to_start(const std::shared_ptr<const Config>& starting) {
    const auto is_outdated = [&] {
      const std::lock_guard lock{mutex};
      return stopped || config != starting;
    };
    check_runnable(*starting);
    std::map<std::string, std::int32_t> partition_counts;
    {
      kafka::Preflight preflight{*starting};
      preflight.check_properties();
      for (SteadyTime next_warning_at{}; !preflight.try_connect();) {
        if (is_outdated()) return;
        if (const SteadyTime now = os::read_clocks().steady; now >= next_warning_at) {
          log::warn("waiting, because {}", unreachable_message(*starting, preflight));
          next_warning_at = now + std::chrono::seconds{10};
        }
      }
      preflight.check();
      partition_counts = preflight.partition_counts();
      while (!preflight.create_stores()) {
        if (is_outdated()) return;
        std::this_thread::sleep_for(std::chrono::milliseconds{500});
      }
    }
    const std::lock_guard no_reload{reload_mutex};
    if (!is_outdated()) start_missing_routes(partition_counts);
  }

  void start_missing_routes(const std::map<std::string, std::int32_t>& partition_counts) {
    const std::lock_guard lock{mutex};
    has_started = true;
    for (const Route& route : config->routes) {
      if (stopped || runners.contains(route.name)) continue;
      const auto seen = partition_counts.find(route.from);
      runners.emplace(route.name,
                      std::make_unique<service::RouteRunner>(service::RouteRunner::Setup{
                          .config = config,
                          .route = route,
                          .handler = handler_of(route),
                          .metrics = metrics.at(route.name),
                          .earlier_partition_count =
                              seen == partition_counts.end() ? std::nullopt : std::optional{seen->second},
                          .on_failure = [this](const std::exception_ptr& cause) { stop(cause); }}));
    }
  }

  /// Stops all routes that `keep` does not accept at the same time, and waits for them.
  void end_routes_unless(const std::function<bool(const Route&)>& keep) {
    Runners ending;  // Its destructor waits for the threads, after the lock is released.
    const std::lock_guard lock{mutex};
    for (const Route& route : config->routes) {
      if (!runners.contains(route.name) || keep(route)) continue;
      ending.insert(runners.extract(route.name)).position->second->stop();
    }
  }
};

Engine::Engine(Config config) : state_{std::make_unique<State>()} {
  state_->set_config(config::validated(std::move(config)));
}

Engine::Engine(const std::string& bootstrap_servers)
    : Engine{Config{.kafka = {{"bootstrap.servers", bootstrap_servers}}}} {}

Engine::~Engine() = default;

Engine& Engine::route(Route route) {
  Config config = *state_->current_config();
  config::add_route(config.routes, std::move(route));
  state_->set_config(std::move(config));
  return *this;
}

Engine& Engine::handler(const std::string& name, Handler handler) {
  if (!handler || state_->handlers.contains(name)) {
    throw ConfigError{fmt::format("the handler {} is empty, or is registered twice", quote(name))};
  }
  state_->handlers[name] = std::move(handler);
  return *this;
}

Stats Engine::stats(const std::string& route) const {
  const std::lock_guard lock{state_->mutex};
  return state_->metrics.at(route)->stats();
}

std::map<std::string, Stats> Engine::stats() const {
  const std::lock_guard lock{state_->mutex};
  std::map<std::string, Stats> all;
  for (const auto& [name, metrics] : state_->metrics) all[name] = metrics->stats();
  return all;
}

void Engine::check(Duration timeout) {
  const std::shared_ptr<const Config> config = state_->current_config();
  config::check_runnable(*config);
  kafka::Preflight preflight{*config};
  check_against_cluster(*config, config->routes, preflight, timeout);
}

void Engine::run() {
  std::unique_lock lock{state_->mutex};
  do {
    const std::shared_ptr<const Config> config = state_->config;
    lock.unlock();
    try {
      state_->try_to_start(config);
    } catch (...) {
      state_->stop(std::current_exception());
    }
    lock.lock();
  } while (!state_->has_started && !state_->stopped);
  state_->stop_requested.wait(lock, [this] { return state_->stopped; });
  lock.unlock();
  const std::lock_guard no_reload{state_->reload_mutex};
  state_->end_routes_unless([](const Route&) { return false; });
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void Engine::reload(Config config) {
  config = config::validated(std::move(config));
  state_->check_runnable(config);
  const std::lock_guard no_other_reload{state_->reload_mutex};
  const std::shared_ptr<const Config> old = state_->current_config();
  Config starting = config;
  std::erase_if(starting.routes, [&](const Route& route) { return is_unchanged(route, config, *old); });
  std::map<std::string, std::int32_t> partition_counts;
  if (!starting.routes.empty()) {
    kafka::Preflight preflight{starting};
    check_against_cluster(config, starting.routes, preflight, reload_timeout);
    if (!preflight.create_stores())
      throw std::runtime_error{"the brokers do not say whether the stores exist"};
    partition_counts = preflight.partition_counts();
  }

  const std::size_t unchanged = config.routes.size() - starting.routes.size();
  state_->end_routes_unless([&](const Route& route) { return is_unchanged(route, *old, config); });
  state_->set_config(std::move(config));
  if (state_->has_started) state_->start_missing_routes(partition_counts);
  log::info("reloaded, with {} routes unchanged, {} stopped and {} started", unchanged,
            old->routes.size() - unchanged, starting.routes.size());
}

void Engine::stop() { state_->stop(nullptr); }

}  // namespace tarry
