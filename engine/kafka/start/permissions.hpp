#pragma once

#include "tarry/config.hpp"

namespace tarry::kafka {

/// Throws ConfigError, with all that is missing, if the brokers deny the route something that it needs. It
/// writes no record. It blocks, and throws QueryError if the brokers do not answer.
void check_permissions(const Route& route, const Properties& properties);

}  // namespace tarry::kafka
