// The `exit` check: no instance ends without being asked to, and every instance stops when it is asked to.
//
// The other checks can miss such a failure, because the remaining instances take over the partitions.

#include <fmt/core.h>

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_exit(const HistoryIndex& index) {
  CheckResult result;
  for (const InstanceChanged* change : index.events.all<InstanceChanged>()) {
    if (change->state != InstanceChanged::State::failed) continue;
    result.add(change->t, nullptr, [&] {
      return fmt::format("at {}, instance {} {}", format_instant(change->t), change->instance,
                         change->detail);
    });
  }
  return result;
}

}  // namespace tarry::props
