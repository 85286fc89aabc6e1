// The `tarry` program: its command line, its signal handling and its exit codes.

#include <librdkafka/rdkafka.h>
#include <pthread.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <optional>
#include <thread>

#include "engine/config/flags.hpp"
#include "engine/os/log.hpp"
#include "engine/program/descriptor_limit.hpp"
#include "engine/program/logging.hpp"
#include "engine/program/metrics_server.hpp"
#include "tarry/engine.hpp"

namespace {

constexpr int exit_failed = 1;
constexpr int exit_bad_input = 2;

/// Runs the engine until SIGINT or SIGTERM. A second signal, or the end of `shutdown_timeout`, ends the
/// process without waiting for sends or commits.
void run_until_signalled(const tarry::Config& config) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // Before any thread starts, so that all inherit it.

  const auto engine = std::make_shared<tarry::Engine>(config);
  std::optional<tarry::program::MetricsServer> metrics_server;
  if (!config.metrics.empty()) metrics_server.emplace(config, *engine);
  std::thread{[signals, engine, timeout = config.shutdown_timeout] {
    int signal = 0;
    sigwait(&signals, &signal);
    tarry::log::info("stopping: finishing sends, then committing");
    engine->stop();
    const auto [seconds, microseconds] = std::div(timeout.count(), std::int64_t{1'000'000});
    const timespec deadline{seconds, microseconds * 1000};
    while ((signal = sigtimedwait(&signals, nullptr, &deadline)) < 0 && errno == EINTR) {
    }
    if (signal > 0) std::_Exit(exit_failed);
    tarry::log::warn(
        "shutdown_timeout is up; nothing is lost, and the next owner takes up what is uncommitted");
    std::_Exit(EXIT_SUCCESS);
  }}.detach();
  engine->run();
}

/// Returns the exit code. A fatal error is logged, so that everything on standard error has the log format.
int run_and_log_errors(const std::function<tarry::Config()>& read_config) {
  try {
    const tarry::Config config = read_config();
    tarry::program::raise_descriptor_limit(config);
    run_until_signalled(config);
    return EXIT_SUCCESS;
  } catch (const tarry::ConfigError& error) {
    tarry::log::error("{}", error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    tarry::log::error("stopped: {}", error.what());
    return exit_failed;
  }
}

void add_kafka_options(CLI::App& command, tarry::config::Flags& flags) {
  command.add_option("-b", flags.brokers, "Bootstrap brokers, as host:port,...");
  command.add_option("-X", flags.properties, "A librdkafka property, as name=value")->allow_extra_args(false);
  command.add_option("-F", flags.properties_file, "A file of name=value lines, as for kcat");
}

int run(int argc, char** argv) {
  CLI::App app{"Delays Kafka records and forwards them in order, losing none.", "tarry"};
  app.require_subcommand(1);
  app.footer(
      "Examples:\n  tarry run -b localhost:9092 --from delay-30s --to orders --delay 30s\n  tarry check "
      "tarry.toml && tarry run tarry.toml");
  app.set_version_flag("--version",
                       fmt::format("tarry {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));

  tarry::config::Flags flags;
  CLI::App* run = app.add_subcommand("run", "Forward until SIGINT or SIGTERM");
  run->add_option("CONFIG", flags.file, "A TOML file of routes");
  add_kafka_options(*run, flags);
  run->add_option("--from", flags.from, "The topic to read");
  run->add_option("--to", flags.to, "The target: a topic, or an amqp:// or http:// URL");
  run->add_option("--delay", flags.delay, "How long after its timestamp a record is due, such as 30s");
  run->add_option("--schedule", flags.schedule,
                  "Instead, whose headers give each record its due time: tarry, spring or etf1");
  run->add_option("--metrics", flags.metrics, "Serve /metrics, /healthz and /readyz on address:port");
  run->add_option("--log-format", flags.log_format, "text or json")->check(CLI::IsMember{{"text", "json"}});
  CLI::App* check = app.add_subcommand("check", "Validate a configuration file against its cluster");
  bool offline = false;
  check->add_flag("--offline", offline, "Validate only the file");
  check->add_option("CONFIG", flags.file, "A TOML file of routes")->required();
  add_kafka_options(*check, flags);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : exit_bad_input;
  }

  const bool logs_json = flags.log_format == "json";
  tarry::program::set_up_logging(logs_json ? tarry::LogFormat::json : tarry::LogFormat::text);
  const auto read_config = [&flags] {
    tarry::Config config = tarry::config::from_flags(flags);
    tarry::program::set_up_logging(config.log_format);
    return config;
  };
  if (*run && logs_json) return run_and_log_errors(read_config);
  const tarry::Config config = read_config();  // A mistake in it is printed as a compiler would print it.
  if (*run) return run_and_log_errors([&config] { return tarry::Config{config}; });
  try {
    if (!offline) tarry::Engine{config}.check();
  } catch (const tarry::ConfigError& error) {
    throw tarry::ConfigError{fmt::format("{}: {}", flags.file, error.what())};
  }
  fmt::print("{}: valid, with {} route{}\n", flags.file, config.routes.size(),
             config.routes.size() == 1 ? "" : "s");
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const tarry::ConfigError& error) {
    std::cerr << error.what() << '\n';
    return exit_bad_input;
  } catch (const std::exception& error) {
    std::cerr << "tarry: " << error.what() << '\n';
    return exit_failed;
  }
}
