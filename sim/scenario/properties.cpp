#include "sim/scenario/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "engine/base/text.hpp"

namespace tarry::sim {
namespace {

// The mock's first rebalance takes this long, and it would expel the members that wait for it.
constexpr long shortest_session_ms = 3000;

constexpr std::array<std::string_view, 13> dropped_prefixes{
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

void check_simulable(const std::string& name, const std::string& value) {
  if (name == "group.instance.id") refuse(name, "the mock cluster has no static membership");
  if (name == "plugin.library.paths") refuse(name, "a scenario loads no code");
  if (name == "test.mock.num.brokers") refuse(name, "the cluster is set by [cluster]");
  if (name == "group.protocol" && lower_case(value) != "classic") {
    refuse(name, "the simulator has only the classic group protocol");
  }
  if (name == "session.timeout.ms" && std::strtol(value.c_str(), nullptr, 0) <= shortest_session_ms) {
    refuse(name, "it must be above 3000, and Kafka by default refuses less than 6000");
  }
}

bool is_about_connecting(const std::string& name) {
  return std::ranges::any_of(dropped_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

config::PropertyRule simulation_rule() { return {is_about_connecting, check_simulable, /*anonymous=*/true}; }

Config engine_only(Config config) {
  return {.kafka = std::move(config.kafka),
          .max_buffered = config.max_buffered,
          .routes = std::move(config.routes)};
}

Properties for_simulation(Properties properties, const std::string& bootstrap_servers) {
  properties["bootstrap.servers"] = bootstrap_servers;
  return properties;
}

}  // namespace tarry::sim
