#include "props/checks/fault_scope.hpp"

namespace tarry::props {
namespace {

bool applies_to_route(const Fault& fault, const Route& route) {
  return fault.route.empty() || fault.route == route.name;
}

}  // namespace

bool affects(const Fault& fault, const RecordHistory& record) {
  return applies_to_route(fault, *record.route) &&
         (!fault.key || fault.effects.affects_all_keys || fault.key == record.produced->key);
}

bool can_delay(const Fault& fault, const RecordHistory& record) {
  if (fault.effects.stalls_routes.contains(record.route->name)) return true;
  if (!applies_to_route(fault, *record.route)) return false;
  if (affects(fault, record) || record.route->ordering == Ordering::partition) return true;
  const SmallSet<std::int32_t>& stalled = fault.effects.stalls_partitions;
  if (stalled.empty() || !record.route->kafka_target) return false;
  // An undelivered record's target partition is not known, so it may be one of the stalled ones.
  return !record.delivered() || stalled.contains(record.first_delivery().partition.value_or(0));
}

}  // namespace tarry::props
