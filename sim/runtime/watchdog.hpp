#pragma once

#include <chrono>

namespace tarry::sim {

/// Turns a crash or a hang of a run into a message that names the fiber at fault, with a backtrace.
///
/// A hang is a fiber that keeps virtual time from advancing for `stall_limit` of real time. It either spins
/// in a way that spin detection cannot see, or is blocked in a call that is not simulated.
///
/// The watchdog abandons the fiber, and `Simulation::run` throws the message as a HarnessError, so that the
/// caller can save what it has observed. If the crash was outside any fiber, or the process then crashes or
/// hangs again, the watchdog writes the message to `descriptor` and exits the real process with `exit_code`.
///
/// Call it only in a process that was forked for a run. It takes over SIGALRM, the real-time interval timer
/// and the signals for crashes, and cannot be uninstalled.
void install_watchdog(int descriptor, int exit_code, std::chrono::milliseconds stall_limit);

}  // namespace tarry::sim
