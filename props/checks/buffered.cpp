#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_buffered(const HistoryIndex& evidence) {
  const std::size_t allowed = evidence.spec->buffered.value_or(SIZE_MAX);
  CheckResult findings;
  for (const BufferPeak* peak : evidence.buffer_peaks) {
    if (peak->bytes <= allowed) continue;
    findings.add(peak->reached, nullptr, [&] {
      return fmt::format("at {}, instance {} had fetched {} bytes that it had not delivered; {} are allowed",
                         format_instant(peak->reached), peak->instance, peak->bytes, allowed);
    });
  }
  return findings;
}

}  // namespace tarry::props
