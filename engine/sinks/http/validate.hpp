#pragma once

#include "tarry/config.hpp"

namespace tarry::sinks::http {

/// Checks the URL, the proxy and the configured headers of a route with an HTTP target, without connecting.
/// Throws ConfigError. Its message never quotes a URL or a header's value, because those may hold secrets.
void check_target(const Route& route);

}  // namespace tarry::sinks::http
