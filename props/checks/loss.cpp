#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {

bool is_held(const Journey& journey, const Evidence& evidence) {
  if (journey.arrived() || journey.dropped != never || journey.committed != never ||
      journey.cancelled != never)
    return false;
  if (journey.unreadable() && !journey.route->gives_up) return true;
  return std::ranges::any_of(evidence.faults, [&](const Fault* fault) {
    const Route& route = *journey.route;
    const bool gets_past =
        fault->effects.fails_sends && route.gives_up && (fault->effects.refuses || route.patience);
    return fault->until == never && holds_up(*fault, journey) && !gets_past;
  });
}

Findings check_loss(const Evidence& evidence) {
  Findings findings;
  evidence.for_each_journey([&](const Journey& journey) {
    if (!journey.arrived() && journey.dropped == never && journey.cancelled == never &&
        !is_held(journey, evidence)) {
      findings.add(journey.due, &journey, [&] { return story_of(journey); });
    }
  });
  return findings;
}

}  // namespace tarry::props
