#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

// Other instances can cover for one that gives up, so no other check need notice.
CheckResult check_exit(const HistoryIndex& evidence) {
  CheckResult findings;
  for (const InstanceChanged* change : evidence.instance_changes) {
    if (change->state != InstanceChanged::State::failed) continue;
    findings.add(change->t, nullptr, [&] {
      return fmt::format("at {}, instance {} {}", format_instant(change->t), change->instance,
                         change->detail);
    });
  }
  return findings;
}

}  // namespace tarry::props
