#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {

bool is_held(const Journey& journey, const Evidence& evidence) {
  if (journey.delivered() || journey.committed != never) return false;
  return std::ranges::any_of(evidence.faults, [&](const Fault* fault) {
    return fault->until == never && concerns(*fault, *journey.route);
  });
}

Findings check_loss(const Evidence& evidence) {
  Findings findings;
  evidence.for_each_journey([&](const Journey& journey) {
    if (!journey.delivered() && !is_held(journey, evidence)) {
      findings.add(journey.due, [&] { return story_of(journey); });
    }
  });
  return findings;
}

}  // namespace tarry::props
