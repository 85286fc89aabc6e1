// The `buffered` check: no instance ever has more bytes fetched and not yet delivered than `Spec::buffered`
// allows. If the spec sets no limit, the check always passes.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_buffered(const HistoryIndex& index) {
  const std::size_t allowed = index.spec->buffered.value_or(SIZE_MAX);
  CheckResult result;
  for (const BufferPeak* peak : index.events.all<BufferPeak>()) {
    if (peak->bytes <= allowed) continue;
    result.add(peak->reached, nullptr, [&] {
      return fmt::format("at {}, instance {} had fetched {} bytes that it had not delivered; {} are allowed",
                         format_instant(peak->reached), peak->instance, peak->bytes, allowed);
    });
  }
  return result;
}

}  // namespace tarry::props
