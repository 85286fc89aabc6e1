#include "engine/program/run_engine.hpp"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>

#include "engine/os/log.hpp"
#include "engine/program/descriptor_limit.hpp"
#include "engine/program/metrics_server.hpp"
#include "tarry/engine.hpp"

namespace tarry::program {
namespace {

/// What the signals' threads share. They are never joined, so they keep it alive.
struct Running {
  explicit Running(const Config& config) : engine{config}, shutdown_timeout{config.shutdown_timeout} {}

  Engine engine;
  std::atomic<Duration> shutdown_timeout;
};

/// Call it before any thread starts, so that all inherit the mask.
sigset_t block(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void stop_when_signalled(const sigset_t& signals, const std::shared_ptr<Running>& running) {
  int signal = 0;
  sigwait(&signals, &signal);
  log::info("stopping: finishing sends, then committing");
  running->engine.stop();
  const auto [seconds, microseconds] =
      std::div(running->shutdown_timeout.load().count(), std::int64_t{1'000'000});
  const timespec deadline{seconds, microseconds * 1000};
  while ((signal = sigtimedwait(&signals, nullptr, &deadline)) < 0 && errno == EINTR) {
  }
  if (signal > 0) std::_Exit(exit_failed);
  log::warn("shutdown_timeout is up; nothing is lost, and the next owner takes up what is uncommitted");
  std::_Exit(EXIT_SUCCESS);
}

void reload_when_signalled(const sigset_t& signals, const std::shared_ptr<Running>& running,
                           const Config& first, const std::function<Config()>& read_config) {
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    try {
      const Config config = read_config();
      raise_descriptor_limit(config);
      running->engine.reload(config);
      running->shutdown_timeout = config.shutdown_timeout;
      if (config.metrics != first.metrics || config.log_format != first.log_format)
        log::warn("a new `metrics` or `log_format` takes effect only at the next start");
    } catch (const std::exception& error) {
      log::error("not reloaded, so the routes go on as they were: {}", error.what());
    }
  }
}

}  // namespace

void run_until_signalled(const Config& config, const std::function<Config()>& read_config) {
  const sigset_t stop_signals = block({SIGINT, SIGTERM});
  const sigset_t reload_signals = block({SIGHUP});
  raise_descriptor_limit(config);
  const auto running = std::make_shared<Running>(config);
  std::optional<MetricsServer> metrics_server;
  if (!config.metrics.empty()) metrics_server.emplace(config, running->engine);
  std::thread{stop_when_signalled, stop_signals, running}.detach();
  std::thread{reload_when_signalled, reload_signals, running, config, read_config}.detach();
  running->engine.run();
}

}  // namespace tarry::program
