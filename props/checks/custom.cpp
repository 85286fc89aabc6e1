// The `custom` check: the scenario's own invariant, `expect.command`, held at the end of the run.

#include "props/checks/checks.hpp"

namespace tarry::props {

CheckResult check_custom(const HistoryIndex& index) {
  CheckResult result;
  for (const RunEnded* end : index.events.all<RunEnded>()) {
    if (end->failed_invariant)
      result.add(end->t, nullptr, [end] { return end->failed_invariant.value_or(""); });
  }
  return result;
}

}  // namespace tarry::props
