// The `tarry` program: its command line and its exit codes.

#include <librdkafka/rdkafka.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "engine/commands/commands.hpp"
#include "engine/config/flags.hpp"
#include "engine/os/log.hpp"
#include "engine/program/logging.hpp"
#include "engine/program/run_engine.hpp"
#include "tarry/engine.hpp"

namespace {

using tarry::program::exit_bad_input;
using tarry::program::exit_failed;

tarry::Config read_config(const tarry::config::Flags& flags) {
  tarry::Config config = tarry::config::from_flags(flags);
  tarry::program::set_up_logging(config.log_format);
  return config;
}

/// Returns the exit code. A fatal error is logged, so that everything on standard error has the log format.
int run_and_log_errors(const tarry::config::Flags& flags) {
  std::optional<tarry::Config> config;
  // Unless the flags ask for JSON, a mistake in the file is printed as a compiler would print it.
  if (flags.log_format != "json") config = read_config(flags);
  try {
    tarry::program::run_until_signalled(config ? *config : read_config(flags),
                                        [flags] { return tarry::config::from_flags(flags); });
    return EXIT_SUCCESS;
  } catch (const tarry::ConfigError& error) {
    tarry::log::error("{}", error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    tarry::log::error("stopped: {}", error.what());
    return exit_failed;
  }
}

void check_file(const tarry::config::Flags& flags, bool offline) {
  const tarry::Config config = read_config(flags);
  try {
    if (!offline) tarry::Engine{config}.check();
  } catch (const tarry::ConfigError& error) {
    throw tarry::ConfigError{fmt::format("{}: {}", flags.file, error.what())};
  }
  fmt::print("{}: valid, with {} route{}\n", flags.file, config.routes.size(),
             config.routes.size() == 1 ? "" : "s");
}

tarry::commands::Console standard_console() {
  tarry::commands::Console console{[](const std::string& line) { fmt::print("{}\n", line); }};
  if (isatty(STDERR_FILENO) == 0) return console;
  // The cursor goes back to the start of the line, so that output on the same terminal overwrites the text.
  console.show_progress = [](const std::string& text) { fmt::print(stderr, "{}\033[K\r", text); };
  return console;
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
      "tarry.toml && tarry run tarry.toml\n  tarry status tarry.toml");
  app.set_version_flag("--version",
                       fmt::format("tarry {} (librdkafka {})", TARRY_VERSION, rd_kafka_version_str()));

  tarry::config::Flags flags;
  CLI::App* run = app.add_subcommand("run", "Forward until SIGINT or SIGTERM. SIGHUP reloads the file");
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
  tarry::config::OperatorRequest request;
  tarry::config::add_operator_commands(app, request, [&flags](CLI::App& command) {
    command.add_option("CONFIG", flags.file, "A TOML file of routes")->required();
    add_kafka_options(command, flags);
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : exit_bad_input;
  }

  tarry::program::set_up_logging(flags.log_format == "json" ? tarry::LogFormat::json
                                                            : tarry::LogFormat::text);
  if (*run) return run_and_log_errors(flags);
  if (*check) {
    check_file(flags, offline);
  } else {
    tarry::commands::run(request, read_config(flags), standard_console());
  }
  if (std::fflush(stdout) != 0) throw std::runtime_error{"cannot write the output"};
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
