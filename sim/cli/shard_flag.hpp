#pragma once

#include <string>

#include "sim/run/shard.hpp"

namespace tarry::sim {

/// Parses `--shard I/N`. N/N and 0/N are the same shard, so a CI matrix may count from either 0 or 1. Throws
/// ConfigError.
Shard read_shard_flag(const std::string& text);

}  // namespace tarry::sim
