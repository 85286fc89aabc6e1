#pragma once

#include <memory>
#include <string>
#include <string_view>

// Sets where a run's log goes. The engine and the Kafka clients all write to spdlog's default logger.
namespace tarry::sim {

/// For a simulated run. From now on, the default logger appends to the returned text, and puts the virtual
/// time and the host on each line. With `echo`, each line also goes to standard error.
///
/// Call this even if the log is not wanted. Logging reads the simulated clock, so it affects the run.
std::shared_ptr<const std::string> capture_log(bool echo = false);

/// Sends the same lines to standard error, and keeps none.
void echo_log();

/// For a live run. From now on, the default logger writes errors to standard error, and drops everything
/// else.
void log_errors_to_stderr();

/// Writes to the default logger.
void log_error(std::string_view message);

}  // namespace tarry::sim
