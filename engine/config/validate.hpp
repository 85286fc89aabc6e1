#pragma once

#include <string>
#include <vector>

#include "tarry/config.hpp"

// The rules for a configuration, whether it comes from a file, flags or code. All throw ConfigError.
namespace tarry::config {

inline constexpr int max_concurrency = 4096;

/// One of a route's keys is to blame, so a file can give that key's line.
struct BadKey : ConfigError {
  BadKey(const char* name, const std::string& cause) : ConfigError{cause}, key{name} {}
  const char* key;
};

void check_label(const std::string& label, const char* what);
void check_topic_name(const std::string& name);
void check_property_name(const std::string& name);
void check_property(const std::string& name, const std::string& value);
void check_max_buffered(std::size_t bytes);
void check_retry(const Retry& retry);
void check_brokers(const Properties& properties);

/// As "address:port". With no address before the colon, it is every one of IPv4.
std::string listening_address(std::string_view text);

/// Fills in the route's defaults, checks it alone and beside the others, and appends it.
void add_route(std::vector<Route>& routes, Route route);

Config validated(Config config);

/// What may be missing while a configuration is being built, but not when it runs.
void check_runnable(const Config& config);

}  // namespace tarry::config
