#pragma once

#include "tarry/config.hpp"

namespace tarry::program {

/// Raises the process's soft limit on open files to its hard limit. Throws ConfigError if even that is too
/// low for the routes. librdkafka would otherwise spin without ever connecting.
void raise_descriptor_limit(const Config& config);

}  // namespace tarry::program
