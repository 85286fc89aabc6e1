#include "engine/config/flags.hpp"

#include <fmt/ranges.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/config/config_file.hpp"
#include "engine/config/properties_file.hpp"
#include "engine/config/validate.hpp"
#include "engine/kafka/property_rules.hpp"
#include "engine/os/log.hpp"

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
  if (!flags.properties_file.empty()) {
    const PropertiesFile file = read_properties_file(flags.properties_file);
    for (const auto& [name, value] : file.properties) kafka::override_property(config.kafka, name, value);
    if (!file.ignored.empty())
      log::info("{}: ignoring what does not apply to Tarry: {}", flags.properties_file,
                fmt::join(file.ignored, ", "));
  }
  for (const std::string& assignment : flags.properties) {
    with_location("-X", [&] {
      const auto [name, value] = split_assignment(assignment);
      check_property(name, value);
      kafka::override_property(config.kafka, name, value);
    });
  }
  if (!flags.brokers.empty()) kafka::override_property(config.kafka, "bootstrap.servers", flags.brokers);
  if (!flags.metrics.empty())
    with_location("--metrics", [&] { config.metrics = parse_listen_address(flags.metrics); });
  if (!flags.log_format.empty())
    config.log_format = flags.log_format == "json" ? LogFormat::json : LogFormat::text;
  with_location(flags.file.empty() ? "-b" : flags.file + ":1", [&] { check_runnable(config); });
  return config;
}

}  // namespace tarry::config
