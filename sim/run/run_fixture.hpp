#pragma once

#include "sim/run/runner.hpp"

namespace tarry::sim {

/// For tests that need the result of a single run.
inline Result run_and_wait(const RunRequest& request) {
  Result result;
  Runner runner{1};
  runner.run_once(request, [&](const Result& each) { result = each; });
  runner.finish();
  return result;
}

}  // namespace tarry::sim
