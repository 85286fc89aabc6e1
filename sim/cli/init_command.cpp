#include "sim/cli/init_command.hpp"

#include <fmt/core.h>

#include "sim/run/known_names.hpp"

namespace tarry::sim {

void init_command(const ServiceDescription& service) {
  if (service.to.empty() && service.command.empty())
    throw ConfigError{"--to is missing; only a command after -- may do without one"};
  const std::string text = first_scenario(service);
  parse_scenario(text, "init", known_names());
  fmt::print("{}", text);
}

}  // namespace tarry::sim
