// The `duplicate` check: a fault explains every repeat.
//
// A fault explains a repeat if the record was still uncommitted when the fault began, and the fault could
// have lost either the acknowledgement of an earlier delivery or a commit. No fault explains a repeat on an
// exactly-once route. If `Spec::duplicates` is set, the rule is instead that there are at most that many
// repeats, explained or not.

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "props/checks/checks.hpp"
#include "props/checks/fault_scope.hpp"

namespace tarry::props {
namespace {

/// Whether the instance lost the chance to commit during the fault's window. That happens if it was expelled
/// from the route's group, or if it stopped during an outage that was too long to wait out.
bool could_not_commit(int instance, const Route& route, const Fault& fault, const HistoryIndex& index) {
  return std::ranges::any_of(index.instance_changes, [&](const InstanceChanged* change) {
    if (change->instance != instance || change->t < fault.t || change->t > window_end(fault, *index.spec))
      return false;
    if (change->state == InstanceChanged::State::stopped) return fault.effects.outlasts_session;
    return change->state == InstanceChanged::State::expelled && change->detail == route.name;
  });
}

/// Whether the fault explains a repeat.
/// `deliveries` are the record's deliveries up to and including that repeat.
bool explains(const Fault& fault, const RecordHistory& record, std::span<const Delivered* const> deliveries,
              const HistoryIndex& index) {
  if (record.route->exactly_once) return false;
  const Delivered* repeat = deliveries.back();
  if (repeat->t < fault.t || record.committed < fault.t || !affects(fault, record)) return false;
  const FaultEffects& effects = fault.effects;
  const bool may_lose_ack =
      effects.may_lose_acks || effects.routes_with_lost_acks.contains(record.route->name);
  return std::ranges::any_of(deliveries, [&](const Delivered* delivery) {
    if (may_lose_ack && delivery != repeat && fault.t <= delivery->t &&
        delivery->t - effects.max_transit_time <= fault.until)
      return true;
    // The remaining causes are lost commits. The repeat itself is tested too, because a zombie may deliver a
    // record after the next owner has.
    if (delivery->t > window_end(fault, *index.spec)) return false;
    if (effects.routes_without_store.contains(record.route->name)) return true;
    if (effects.may_lose_commits) return delivery->instance == fault.instance || delivery->instance == 0;
    return effects.may_expel && could_not_commit(delivery->instance, *record.route, fault, index);
  });
}

}  // namespace

CheckResult check_duplicate(const HistoryIndex& index) {
  const std::optional<std::size_t> allowed = index.spec->duplicates;
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    for (std::size_t count = 2; count <= record.deliveries.size(); ++count) {
      const std::span deliveries = std::span{record.deliveries}.first(count);
      const auto explained = [&](const Fault* fault) { return explains(*fault, record, deliveries, index); };
      if (allowed || std::ranges::none_of(index.faults, explained)) {
        result.add(deliveries.back()->t, &record, [&] { return format_timeline(record); });
      }
    }
  });
  if (result.count <= allowed.value_or(0)) return {};
  result.example = allowed
                       ? fmt::format("more repeats than the {} allowed, such as {}", *allowed, result.example)
                       : "no fault explains the repeat of " + result.example;
  return result;
}

}  // namespace tarry::props
