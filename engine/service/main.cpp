#include <librdkafka/rdkafka.h>
#include <pthread.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "engine/config/flags.hpp"
#include "tarry/engine.hpp"

namespace {

constexpr int exit_failed = 1;
constexpr int exit_bad_input = 2;

/// Runs the engine until SIGINT or SIGTERM. A second signal ends the process without a hand-over.
void run_until_signalled(const tarry::Config& config) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // Before any thread starts, so that all inherit it.

  const auto engine = std::make_shared<tarry::Engine>(config);
  std::thread{[signals, engine] {
    int signal = 0;
    sigwait(&signals, &signal);
    spdlog::info("stopping: finishing sends, then committing");
    engine->stop();
    sigwait(&signals, &signal);
    std::_Exit(exit_failed);
  }}.detach();
  engine->run();
}

int run(int argc, char** argv) {
  CLI::App app{"Delays Kafka records and forwards them in order, losing none.", "tarry"};
  app.require_subcommand(1);
  app.set_version_flag("--version",
                       fmt::format("tarry {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));

  tarry::config::Flags flags;
  CLI::App* run = app.add_subcommand("run", "Forward until SIGINT or SIGTERM");
  run->add_option("CONFIG", flags.file, "A TOML file of routes");
  run->add_option("-b", flags.brokers, "Bootstrap brokers, as host:port,...");
  run->add_option("--from", flags.from, "The topic to read");
  run->add_option("--to", flags.to, "The topic to write");
  run->add_option("--delay", flags.delay, "How long after its timestamp a record is due, such as 30s");
  run->add_option("-X", flags.properties, "A librdkafka property, as name=value")->allow_extra_args(false);
  run->add_option("-F", flags.properties_file, "A file of name=value lines, as for kcat");
  run->footer("Example: tarry run -b localhost:9092 --from delay-30s --to orders --delay 30s");
  CLI::App* check = app.add_subcommand("check", "Validate a configuration file, without connecting");
  check->add_option("CONFIG", flags.file, "A TOML file of routes")->required();

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : exit_bad_input;
  }

  const tarry::Config config = tarry::config::from_flags(flags);
  if (*check) {
    fmt::print("{}: valid, with {} route{}\n", flags.file, config.routes.size(),
               config.routes.size() == 1 ? "" : "s");
  } else {
    run_until_signalled(config);
  }
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("tarry"));
    return run(argc, argv);
  } catch (const tarry::ConfigError& error) {
    std::cerr << error.what() << '\n';
    return exit_bad_input;
  } catch (const std::exception& error) {
    std::cerr << "tarry stopped: " << error.what() << '\n';
    return exit_failed;
  }
}
