#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tarry/config.hpp"

// The rules that a configuration must satisfy, whether it comes from a file, from flags or from code. None of
// them needs a broker. Every function throws ConfigError if a rule is broken.
namespace tarry::config {

inline constexpr int max_concurrency = 4096;
/// The bounds of a rate, in records a second.
inline constexpr double min_rate = 0.001;
inline constexpr double max_rate = 1e9;

/// A ConfigError that names the TOML key at fault in a `[[route]]`, so that the message can give that key's
/// line.
struct RouteKeyError : ConfigError {
  RouteKeyError(const char* name, const std::string& cause) : ConfigError{cause}, key{name} {}
  const char* key;
};

/// Checks the name of a route, a group or a handler. `what` says which of them it is, for the message.
void check_identifier(const std::string& identifier, const char* what);
void check_topic_name(const std::string& name);
/// Splits "name=value", and trims both parts.
std::pair<std::string, std::string> split_assignment(std::string_view text);
/// Checks that librdkafka has a property with this name.
void check_property_name(const std::string& name);
/// Checks only that librdkafka accepts the name and the value.
void check_valid_property(const std::string& name, const std::string& value);
/// Also checks that librdkafka accepts the value, and that the setting would not break one of Tarry's
/// guarantees.
void check_property(const std::string& name, const std::string& value);
void check_max_buffered(std::size_t bytes);
void check_retry(const Retry& retry);
/// Checks that the properties name the bootstrap brokers.
void check_brokers(const Properties& properties);

/// Checks an "address:port" to listen on, and returns it. An empty address becomes 0.0.0.0.
std::string parse_listen_address(std::string_view text);

/// A route that describes another program needs no `to`, and may share its group.
enum class RunBy : std::uint8_t { engine, another_program };

/// Fills in the route's defaults, checks the route by itself and against the other routes, and appends it.
void add_route(std::vector<Route>& routes, Route route, RunBy run_by = RunBy::engine);

/// Checks that the configuration has the cluster that the route's target names, if it names one.
void check_target_cluster(const Route& route, const Config& config);

/// Checks a configuration that was built in code, and returns it with the routes' defaults filled in.
Config validated(Config config);

/// Checks that there are routes and brokers. They may be missing while a configuration is still being built.
void check_runnable(const Config& config);

}  // namespace tarry::config
