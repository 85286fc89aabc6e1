#include "engine/config/flags.hpp"

#include <fmt/core.h>

#include <sstream>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/config_file.hpp"
#include "engine/config/text_file.hpp"
#include "engine/config/validate.hpp"

namespace tarry::config {
namespace {

/// Calls `action`, and puts `location` in front of the message of any ConfigError that it throws.
template <typename Action>
void with_location(const std::string& location, Action action) {
  try {
    action();
  } catch (const ConfigError& error) {
    throw ConfigError{fmt::format("{}: {}", location, error.what())};
  }
}

void set_property(Properties& properties, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  // The message does not quote the text, which may be a password.
  if (equals == std::string_view::npos) throw ConfigError{"expected name=value"};
  const std::string name{trim(assignment.substr(0, equals))};
  const std::string value{trim(assignment.substr(equals + 1))};
  check_property(name, value);
  properties[name] = value;
}

void read_properties_file(Properties& properties, const std::string& file) {
  std::istringstream lines{read_text(file)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    with_location(fmt::format("{}:{}", file, number), [&] { set_property(properties, line); });
  }
}

/// The configuration file, or else a configuration with the one route that the flags describe.
Config base_config(const Flags& flags) {
  if (!flags.file.empty()) {
    if (flags.from.empty() && flags.to.empty() && flags.delay.empty() && flags.schedule.empty())
      return load_config(flags.file);
    throw ConfigError{"give a configuration file, or --from and --to, but not both"};
  }
  if (flags.from.empty() || flags.to.empty()) {
    throw ConfigError{"give a configuration file, or --from and --to"};
  }
  Route route{.from = flags.from, .to = flags.to};
  if (!flags.delay.empty()) with_location("--delay", [&] { route.delay = parse_duration(flags.delay); });
  if (!flags.schedule.empty()) {
    const Node value{Node::Kind::scalar, "schedule", "--schedule", flags.schedule, {}};
    route.schedule = static_cast<Schedule>(Reader{value}.choice(schedule_names()));
  }
  return validated({.routes = {route}});
}

}  // namespace

Config from_flags(const Flags& flags) {
  Config config = base_config(flags);
  if (!flags.properties_file.empty()) read_properties_file(config.kafka, flags.properties_file);
  for (const std::string& assignment : flags.properties) {
    with_location("-X", [&] { set_property(config.kafka, assignment); });
  }
  if (!flags.brokers.empty()) {
    config.kafka.erase("metadata.broker.list");
    config.kafka["bootstrap.servers"] = flags.brokers;
  }
  if (!flags.metrics.empty())
    with_location("--metrics", [&] { config.metrics = parse_listen_address(flags.metrics); });
  if (!flags.log_format.empty())
    config.log_format = flags.log_format == "json" ? LogFormat::json : LogFormat::text;
  with_location(flags.file.empty() ? "-b" : flags.file + ":1", [&] { check_runnable(config); });
  return config;
}

}  // namespace tarry::config
