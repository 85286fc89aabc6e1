#pragma once

#include <string>
#include <string_view>

#include "engine/config/reader.hpp"

// Reads and checks the settings that describe a route's target: `to`, `timeout`, `amqp`, `http` and `tls`.
namespace tarry::config {

/// Converts the part before the first colon to lower case, so "AMQP://Host" becomes "amqp://Host".
std::string with_lower_case_scheme(std::string_view to);

/// Reads those settings from a `[[route]]` table into `route`. With `for_simulation`, a URL is replaced by a
/// placeholder for the same kind of target, and the HTTP headers, the proxy and the TLS files are not read.
void read_target(const Reader& table, Route& route, bool for_simulation);

/// Checks those settings without connecting to the target. Throws ConfigError, whose message quotes no
/// secret.
void check_target(const Route& route);

}  // namespace tarry::config
