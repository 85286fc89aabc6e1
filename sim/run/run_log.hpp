#pragma once

#include <memory>
#include <string>

namespace tarry::sim {

/// From now on, spdlog's default logger appends to the returned text, with the virtual time and the host
/// on each line. Logging reads the clock, so it is always on: a run must not depend on whether it is kept.
/// With `echo`, each line also goes to standard error.
std::shared_ptr<const std::string> capture_log(bool echo = false);

}  // namespace tarry::sim
