#pragma once

#include <span>

#include "sim/runtime/traced/program_options.hpp"
#include "sim/runtime/traced/tracee.hpp"

namespace tarry::sim::traced {

/// Starts the program under ptrace. Its system calls stop, except the `untraced` ones. Returns its first
/// thread, with the program loaded and none of it run. The process is killed if the simulator dies.
///
/// Throws ScenarioRefused if the program cannot be run, and HarnessError if tracing is refused.
Tracee launch(const ProgramOptions& options, std::span<const long> untraced);

/// Whether programs get the same addresses in every run. Docker's default seccomp profile prevents that.
bool can_fix_addresses();

}  // namespace tarry::sim::traced
