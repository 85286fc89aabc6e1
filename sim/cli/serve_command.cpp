#include "sim/cli/serve_command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "sim/run/known_names.hpp"
#include "sim/run/serve.hpp"

namespace tarry::sim {

void serve_command(const ServeFlags& flags) {
  // With no file to declare topics, they are created on first use, as on a new Kafka.
  Scenario scenario = flags.file.empty()
                          ? Scenario{.latency = {}, .auto_create_topics = true}
                          : load_scenario(flags.file, known_names(), {.backend = Backend::served});
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { _exit(0); });
  serve(std::move(scenario), Port{flags.port}, [](const std::string& brokers) {
    fmt::print("brokers {}\n", brokers);
    std::fflush(stdout);
  });
}

}  // namespace tarry::sim
