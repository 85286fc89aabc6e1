#include "props/checks/record_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace tarry::props {
namespace {

constexpr std::size_t max_deliveries_listed = 4;

}  // namespace

const Delivered* RecordHistory::dead_letter() const {
  const auto found = std::ranges::find_if(deliveries, &Delivered::dead_letter);
  return found == deliveries.end() ? nullptr : *found;
}

OrderedQueue queue_of(const RecordHistory& record) {
  const Produced& produced = *record.produced;
  if (record.route->ordering == Ordering::partition) return {produced.partition, {}, {}};
  if (record.route->ordering == Ordering::key && produced.key)
    return {produced.partition, produced.key->str(), {}};
  return {produced.partition, {}, produced.offset};
}

std::string format_record(const RecordHistory& record) {
  const Produced& produced = *record.produced;
  return fmt::format("record {} (key {}, {}/{}/{})", static_cast<std::uint64_t>(produced.id),
                     produced.key ? fmt::format("{:?}", produced.key->str()) : "null", produced.topic.str(),
                     produced.partition, produced.offset);
}

std::string format_timeline(const RecordHistory& record) {
  std::string text =
      fmt::format("{} on route {:?}: produced at {}, due at {}", format_record(record), record.route->name,
                  format_instant(record.produced->t), format_instant(record.due));
  if (record.outputs() != 1)
    text +=
        fmt::format(", with {} outputs where {} are expected", record.deliveries.size(), record.outputs());
  if (record.cancelled != never) text += ", cancelled at " + format_instant(record.cancelled);
  for (const Delivered* delivery : record.deliveries | std::views::take(max_deliveries_listed)) {
    text += fmt::format(", {} at {} by instance {}", delivery->dead_letter ? "dead-lettered" : "delivered",
                        format_instant(delivery->t), delivery->instance);
  }
  if (record.deliveries.size() > max_deliveries_listed) {
    text += fmt::format(" and {} more times", record.deliveries.size() - max_deliveries_listed);
  }
  if (record.dropped != never) text += ", dropped at " + format_instant(record.dropped);
  if (record.deletion != nullptr && record.deletion->t < record.finished()) {
    constexpr std::array causes{"retention", "compaction", "a DeleteRecords request"};
    text += fmt::format(", deleted by {} at {}", causes.at(static_cast<std::size_t>(record.deletion->cause)),
                        format_instant(record.deletion->t));
  }
  if (!record.arrived()) text += ", never delivered";
  return text + (record.committed == never ? ", never committed"
                                           : ", committed at " + format_instant(record.committed));
}

std::string format_instant(Instant time) {
  return fmt::format("{:.6f} s", std::chrono::duration<double>{time}.count());
}

std::string format_milliseconds(Duration length) {
  return fmt::format("{:.3f} ms", std::chrono::duration<double, std::milli>{length}.count());
}

}  // namespace tarry::props
