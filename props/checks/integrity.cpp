// The `integrity` check: what arrives is what was produced.
//
// The key, the value and the headers are unchanged. The added headers name the record's true position in the
// source. A record that names its target topic arrives in that topic. Nothing arrives that was never
// produced.

#include <fmt/compile.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// Says how the delivery differs from what was produced. Returns null if nothing is wrong.
const char* find_mismatch(const RecordHistory& record, const Delivered& delivery) {
  const Produced& produced = *record.produced;
  if (delivery.misrouted) return "it went to another topic than it named";
  if (delivery.fingerprint.key != produced.fingerprint.key) return "the key changed";
  if (delivery.fingerprint.value != produced.fingerprint.value) return "the value changed";
  if (delivery.fingerprint.headers != produced.fingerprint.headers) return "the headers changed";
  // A dead letter goes without its added headers if they make it too large.
  if (!delivery.source && record.route->names_source && !delivery.dead_letter)
    return "tarry-source is missing";
  if (delivery.source && *delivery.source != fmt::format(FMT_COMPILE("{}/{}/{}"), produced.topic.str(),
                                                         produced.partition, produced.offset)) {
    return delivery.dead_letter ? "its dead-letter headers name another record"
                                : "tarry-source names another record";
  }
  const Instant own_due = record.fire != nullptr ? produced.due.value_or(record.due) : record.due;
  if (delivery.claimed_due && *delivery.claimed_due != std::chrono::floor<std::chrono::milliseconds>(own_due))
    return "its delivery id names another due time";
  const bool has_delivery_id =
      record.route->names_source && record.route->target != Target::kafka && !delivery.dead_letter;
  const bool gives_due_time =
      produced.due || delay_start(produced.timestamp, produced.t) == produced.timestamp;
  if (has_delivery_id && gives_due_time && !delivery.claimed_due) return "its delivery id names no due time";
  return nullptr;
}

}  // namespace

CheckResult check_integrity(const HistoryIndex& index) {
  CheckResult result;
  index.for_each_record([&](const RecordHistory& record) {
    for (const Delivered* delivery : record.deliveries) {
      if (const char* what = find_mismatch(record, *delivery)) {
        result.add(delivery->t, &record,
                   [&] { return fmt::format("{}: {}", what, format_timeline(record)); });
      }
    }
  });
  for (const Delivered* delivery : index.unexpected_deliveries) {
    result.add(delivery->t, nullptr, [&] {
      const std::string what = delivery->id
                                   ? fmt::format("record {}", static_cast<std::uint64_t>(*delivery->id))
                                   : "a record with no id";
      return fmt::format(
          "{} was delivered at {} by instance {}, but never produced to the source of route {:?}", what,
          format_instant(delivery->t), delivery->instance, delivery->route.str());
    });
  }
  return result;
}

}  // namespace tarry::props
