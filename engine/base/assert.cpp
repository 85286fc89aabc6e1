#include "engine/base/assert.hpp"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <string>

#include "engine/base/probe_hooks.hpp"

namespace tarry {

void fail_assertion(const char* condition, const char* file, int line) {
  const std::string message = fmt::format("assertion failed at {}:{}: {}", file, line, condition);
  spdlog::error("{}", message);
  spdlog::default_logger_raw()->flush();
  if (probe_hooks.on_failed_assertion != nullptr) probe_hooks.on_failed_assertion(message);
  std::abort();
}

}  // namespace tarry
