#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

bool hides_cancel(const Fault& fault, const RecordHistory& journey, const HistoryIndex& evidence) {
  return fault.effects.cuts_off_kafka && fault.t <= journey.due &&
         journey.cancelled <= window_end(fault, *evidence.spec);
}

}  // namespace

CheckResult check_cancel(const HistoryIndex& evidence) {
  CheckResult findings;
  evidence.for_each_record([&](const RecordHistory& journey) {
    if (journey.cancelled == never || journey.cancelled > journey.cancel_deadline || !journey.arrived())
      return;
    const auto hides = [&](const Fault* fault) { return hides_cancel(*fault, journey, evidence); };
    if (!journey.route->grace && std::ranges::any_of(evidence.faults, hides)) return;
    findings.add(journey.first_delivery().t, &journey, [&] {
      return fmt::format("cancelled {} before it was due: {}",
                         format_milliseconds(journey.due - journey.cancelled), format_timeline(journey));
    });
  });
  return findings;
}

}  // namespace tarry::props
