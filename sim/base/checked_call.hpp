#pragma once

#include <cerrno>
#include <cstring>
#include <string>

#include "sim/base/harness_error.hpp"

namespace tarry::sim {

/// Passes on the result of a system call. If that failed, throws a HarnessError: "cannot `action`: reason".
auto checked_call(auto result, const char* action) {
  if (result >= 0) return result;
  const char* reason = std::strerror(errno);
  throw HarnessError{std::string{"cannot "} + action + ": " + reason};
}

}  // namespace tarry::sim
