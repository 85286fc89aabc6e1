#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// Whether, within the fault's window, the brokers saw the instance lose its group, or it stopped without
/// them.
bool lost_touch(int instance, const Route& route, const Fault& fault, const HistoryIndex& evidence) {
  return std::ranges::any_of(evidence.instance_changes, [&](const InstanceChanged* change) {
    if (change->instance != instance || change->t < fault.t || change->t > window_end(fault, *evidence.spec))
      return false;
    if (change->state == InstanceChanged::State::stopped) return fault.effects.outlasts_session;
    return change->state == InstanceChanged::State::expelled && change->detail == route.name;
  });
}

/// `deliveries` ends with the repeat in question.
bool explains(const Fault& fault, const RecordHistory& journey, std::span<const Delivered* const> deliveries,
              const HistoryIndex& evidence) {
  if (journey.route->exactly_once) return false;
  const Delivered* repeat = deliveries.back();
  if (repeat->t < fault.t || journey.committed < fault.t || !affects(fault, journey)) return false;
  const FaultEffects& effects = fault.effects;
  const bool unanswered =
      effects.may_lose_acks || effects.routes_with_lost_acks.contains(journey.route->name);
  return std::ranges::any_of(deliveries, [&](const Delivered* delivery) {
    if (unanswered && delivery != repeat && fault.t <= delivery->t &&
        delivery->t - effects.max_transit_time <= fault.until)
      return true;
    // A zombie's own delivery may be the second.
    if (delivery->t > window_end(fault, *evidence.spec)) return false;
    if (effects.routes_without_store.contains(journey.route->name)) return true;
    if (effects.may_lose_commits) return delivery->instance == fault.instance || delivery->instance == 0;
    return effects.may_expel && lost_touch(delivery->instance, *journey.route, fault, evidence);
  });
}

}  // namespace

CheckResult check_duplicate(const HistoryIndex& evidence) {
  const std::optional<std::size_t> allowed = evidence.spec->duplicates;
  CheckResult findings;
  evidence.for_each_record([&](const RecordHistory& journey) {
    for (std::size_t count = 2; count <= journey.deliveries.size(); ++count) {
      const std::span deliveries = std::span{journey.deliveries}.first(count);
      const auto explained = [&](const Fault* fault) {
        return explains(*fault, journey, deliveries, evidence);
      };
      if (allowed || std::ranges::none_of(evidence.faults, explained)) {
        findings.add(deliveries.back()->t, &journey, [&] { return format_timeline(journey); });
      }
    }
  });
  if (findings.count <= allowed.value_or(0)) return {};
  findings.example =
      allowed ? fmt::format("more repeats than the {} allowed, such as {}", *allowed, findings.example)
              : "no fault explains the repeat of " + findings.example;
  return findings;
}

}  // namespace tarry::props
