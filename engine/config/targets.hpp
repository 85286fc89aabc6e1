#pragma once

#include "engine/config/reader.hpp"

// The settings of a target that is a URL.
namespace tarry::config {

/// What comes before a colon, in lower case.
std::string with_plain_scheme(std::string_view to);

/// A route's `to`, `timeout`, `amqp`, `http` and `tls`. With `anonymous`, a URL keeps only its kind, and no
/// header, proxy or certificate is read.
void read_target(const Reader& table, Route& route, bool anonymous);

/// Throws ConfigError, which repeats no secret.
void check_target(const Route& route);

}  // namespace tarry::config
