#include "props/journey.hpp"

#include <fmt/format.h>

#include <ranges>

namespace tarry::props {
namespace {

constexpr std::size_t deliveries_told = 4;

}  // namespace

std::string name_of(const Journey& journey) {
  const Produced& record = *journey.produced;
  return fmt::format("record {} (key {}, {}/{}/{})", static_cast<std::uint64_t>(record.id),
                     record.key ? fmt::format("{:?}", *record.key) : "null", record.topic, record.partition,
                     record.offset);
}

std::string story_of(const Journey& journey) {
  std::string story =
      fmt::format("{} on route {:?}: produced at {}, due at {}", name_of(journey), journey.route->name,
                  format_instant(journey.produced->t), format_instant(journey.due));
  for (const Delivered* delivery : journey.deliveries | std::views::take(deliveries_told)) {
    story += fmt::format(", delivered at {} by instance {}", format_instant(delivery->t), delivery->instance);
  }
  if (journey.deliveries.size() > deliveries_told) {
    story += fmt::format(" and {} more times", journey.deliveries.size() - deliveries_told);
  }
  if (!journey.delivered()) story += ", never delivered";
  return story + (journey.committed == never ? ", never committed"
                                             : ", committed at " + format_instant(journey.committed));
}

std::string format_instant(Instant time) {
  return fmt::format("{:.6f} s", std::chrono::duration<double>{time}.count());
}

std::string format_span(Duration length) {
  return fmt::format("{:.3f} ms", std::chrono::duration<double, std::milli>{length}.count());
}

}  // namespace tarry::props
