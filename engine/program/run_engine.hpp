#pragma once

#include <functional>

#include "tarry/config.hpp"

namespace tarry::program {

inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

/// Runs the engine until SIGINT or SIGTERM. A second signal, or the end of `shutdown_timeout`, ends the
/// process without waiting for sends or commits. On SIGHUP it calls `read_config` and reloads.
void run_until_signalled(const Config& config, const std::function<Config()>& read_config);

}  // namespace tarry::program
