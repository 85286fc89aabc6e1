#include "props/checks/record_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "props/checks/fault_windows.hpp"

namespace tarry::props {
namespace {

constexpr std::size_t deliveries_told = 4;

}  // namespace

const Delivered* RecordHistory::dead_letter() const {
  const auto found = std::ranges::find_if(deliveries, &Delivered::dead_letter);
  return found == deliveries.end() ? nullptr : *found;
}

bool affects(const Fault& fault, const RecordHistory& journey) {
  return applies_to_route(fault, *journey.route) &&
         (!fault.key || fault.effects.affects_all_keys || fault.key == journey.produced->key);
}

bool can_delay(const Fault& fault, const RecordHistory& journey) {
  if (fault.effects.stalls_routes.contains(journey.route->name)) return true;
  if (!applies_to_route(fault, *journey.route)) return false;
  if (affects(fault, journey) || journey.route->ordering == Ordering::partition) return true;
  const SmallSet<std::int32_t>& stalled = fault.effects.stalls_partitions;
  if (stalled.empty() || !journey.route->kafka_target) return false;
  return !journey.delivered() || stalled.contains(journey.first_delivery().partition.value_or(0));
}

std::string format_record(const RecordHistory& journey) {
  const Produced& record = *journey.produced;
  return fmt::format("record {} (key {}, {}/{}/{})", static_cast<std::uint64_t>(record.id),
                     record.key ? fmt::format("{:?}", *record.key) : "null", record.topic, record.partition,
                     record.offset);
}

std::string format_timeline(const RecordHistory& journey) {
  std::string story =
      fmt::format("{} on route {:?}: produced at {}, due at {}", format_record(journey), journey.route->name,
                  format_instant(journey.produced->t), format_instant(journey.due));
  if (journey.cancelled != never) story += ", cancelled at " + format_instant(journey.cancelled);
  for (const Delivered* delivery : journey.deliveries | std::views::take(deliveries_told)) {
    story += fmt::format(", {} at {} by instance {}", delivery->dead_letter ? "dead-lettered" : "delivered",
                         format_instant(delivery->t), delivery->instance);
  }
  if (journey.deliveries.size() > deliveries_told) {
    story += fmt::format(" and {} more times", journey.deliveries.size() - deliveries_told);
  }
  if (journey.dropped != never) story += ", dropped at " + format_instant(journey.dropped);
  if (!journey.arrived()) story += ", never delivered";
  return story + (journey.committed == never ? ", never committed"
                                             : ", committed at " + format_instant(journey.committed));
}

std::string format_instant(Instant time) {
  return fmt::format("{:.6f} s", std::chrono::duration<double>{time}.count());
}

std::string format_milliseconds(Duration length) {
  return fmt::format("{:.3f} ms", std::chrono::duration<double, std::milli>{length}.count());
}

}  // namespace tarry::props
