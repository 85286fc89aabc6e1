#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {

bool is_held(const RecordHistory& journey, const HistoryIndex& evidence) {
  if (journey.arrived() || journey.dropped != never || journey.committed != never ||
      journey.cancelled != never)
    return false;
  if (journey.unreadable() && !journey.route->gives_up) return true;
  return std::ranges::any_of(evidence.faults, [&](const Fault* fault) {
    const Route& route = *journey.route;
    const bool gets_past = fault->effects.fails_sends && route.gives_up &&
                           (fault->effects.refuses_permanently || route.min_retry_time);
    return fault->until == never && can_delay(*fault, journey) && !gets_past;
  });
}

CheckResult check_loss(const HistoryIndex& evidence) {
  CheckResult findings;
  evidence.for_each_record([&](const RecordHistory& journey) {
    if (!journey.arrived() && journey.dropped == never && journey.cancelled == never &&
        !is_held(journey, evidence)) {
      findings.add(journey.due, &journey, [&] { return format_timeline(journey); });
    }
  });
  return findings;
}

}  // namespace tarry::props
