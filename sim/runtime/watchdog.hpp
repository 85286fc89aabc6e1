#pragma once

#include <chrono>

namespace tarry::sim {

/// For a forked run. If it crashes, or virtual time stands still for `patience` of real time, a sentence
/// that names the running fiber is written to `descriptor` and the process exits with `exit_code`.
void install_watchdog(int descriptor, int exit_code, std::chrono::milliseconds patience);

}  // namespace tarry::sim
