#include "engine/base/assert.hpp"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <string>

#include "engine/base/probe_hooks.hpp"

namespace tarry {

void fail_assertion(const char* condition, const char* file, int line) {
  // The path is cut down to its part inside the checkout, so that it is the same for every build.
  std::string_view path = file;
  if (const std::size_t start = path.rfind("engine/"); start != std::string_view::npos)
    path.remove_prefix(start);
  const std::string message = fmt::format("assertion failed at {}:{}: {}", path, line, condition);
  spdlog::error("{}", message);
  spdlog::default_logger_raw()->flush();
  if (probe_hooks.on_failed_assertion != nullptr) probe_hooks.on_failed_assertion(message);
  std::abort();
}

}  // namespace tarry
