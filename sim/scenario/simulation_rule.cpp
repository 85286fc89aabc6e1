#include "sim/scenario/simulation_rule.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "sim/scenario/engine_settings.hpp"

namespace tarry::sim {
namespace {

constexpr std::array<std::string_view, 13> connection_property_prefixes{
    "api.version.",
    "bootstrap.servers",
    "broker.address.family",
    "broker.version.fallback",
    "client.id",
    "client.dns.lookup",
    "enable.sasl.",
    "enable.ssl.",
    "https.",
    "metadata.broker.list",
    "sasl.",
    "security.protocol",
    "ssl.",
};

[[noreturn]] void refuse(const std::string& name, std::string_view reason) {
  throw ConfigError{fmt::format("{} cannot be simulated: {}", name, reason)};
}

void check_can_be_simulated(const std::string& name, const std::string& /*value*/) {
  if (name == "group.id")
    throw ConfigError{"group.id is refused: each route has its own, set by its `group`"};
  if (name == "group.protocol" && !supports_consumer_protocol())
    throw ConfigError{
        fmt::format("group.protocol needs librdkafka 2.14.1, and {} is loaded", rd_kafka_version_str())};
  if (name == "plugin.library.paths") refuse(name, "a scenario loads no code");
  if (name == "test.mock.num.brokers") refuse(name, "the cluster is set by [cluster]");
}

bool is_connection_property(const std::string& name) {
  return std::ranges::any_of(connection_property_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

config::ReadOptions simulation_rule() {
  return {is_connection_property, check_can_be_simulated, /*for_simulation=*/true};
}

Config without_program_settings(Config config) {
  return {.kafka = std::move(config.kafka),
          .max_buffered = config.max_buffered,
          .routes = std::move(config.routes)};
}

}  // namespace tarry::sim
