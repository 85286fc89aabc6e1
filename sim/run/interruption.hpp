#pragma once

#include <exception>

// Lets a command save what it has found when it gets SIGINT or SIGTERM, as from Ctrl-C or a CI job's timeout.
namespace tarry::sim {

/// Thrown by any wait for a run, once the process has been interrupted.
struct Interrupted : std::exception {};

/// From now on, the first of these signals is only noted. A second one ends the process as usual.
void catch_interruptions();
/// Undoes that, for a forked run.
void stop_catching_interruptions();

[[nodiscard]] bool is_interrupted();

/// Ends the process by the signal that was noted, if there is one, so that its parent sees why it ended.
void exit_if_interrupted();

}  // namespace tarry::sim
