#include <fmt/core.h>

#include <algorithm>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// What the instance's wall clock showed just before `time`, or just after.
Instant clock_reading(const HistoryIndex& evidence, int instance, Instant time, bool just_before) {
  Instant reading = time;
  for (const Fault* fault : evidence.faults) {
    const bool active =
        just_before ? fault->t < time && time <= fault->until : fault->t <= time && time < fault->until;
    if (active && fault->instance == instance) reading += fault->effects.clock_step;
  }
  return reading;
}

/// The latest time that the deliverer can have believed it to be: its clock peaks now, or peaked at a step.
Instant latest_belief(const HistoryIndex& evidence, const Delivered& delivery) {
  Instant latest = std::max(delivery.t, clock_reading(evidence, delivery.instance, delivery.t, false));
  for (const Fault* fault : evidence.faults) {
    if (fault->effects.clock_step == Duration::zero()) continue;
    for (const Instant step : {fault->t, fault->until}) {
      if (step <= delivery.t) {
        latest = std::max(latest, clock_reading(evidence, delivery.instance, step, true));
      }
    }
  }
  return latest;
}

const Delivered* early_delivery(const RecordHistory& journey, const HistoryIndex& evidence) {
  const auto found = std::ranges::find_if(journey.deliveries, [&](const Delivered* delivery) {
    if (journey.unreadable()) return !delivery->dead_letter;
    return delivery->t < journey.due && latest_belief(evidence, *delivery) < journey.due;
  });
  return found == journey.deliveries.end() ? nullptr : *found;
}

}  // namespace

bool is_early(const RecordHistory& journey, const HistoryIndex& evidence) {
  return early_delivery(journey, evidence) != nullptr;
}

CheckResult check_early(const HistoryIndex& evidence) {
  CheckResult findings;
  evidence.for_each_record([&](const RecordHistory& journey) {
    const Delivered* delivery = early_delivery(journey, evidence);
    if (delivery == nullptr) return;
    findings.add(delivery->t, &journey, [&] {
      if (journey.unreadable()) return "delivered though it has no due time: " + format_timeline(journey);
      return fmt::format("{} early: {}", format_milliseconds(journey.due - delivery->t),
                         format_timeline(journey));
    });
  });
  return findings;
}

}  // namespace tarry::props
