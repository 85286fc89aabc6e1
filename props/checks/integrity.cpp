#include <fmt/format.h>

#include "props/checks/checks.hpp"

namespace tarry::props {
namespace {

/// Null if nothing is wrong.
const char* damage(const Produced& record, const Delivered& delivery) {
  if (delivery.misrouted) return "it went to another topic than it named";
  if (delivery.fingerprint.key != record.fingerprint.key) return "the key changed";
  if (delivery.fingerprint.value != record.fingerprint.value) return "the value changed";
  if (delivery.fingerprint.headers != record.fingerprint.headers) return "the headers changed";
  if (delivery.source &&
      *delivery.source != fmt::format("{}/{}/{}", record.topic, record.partition, record.offset)) {
    return delivery.dead_letter ? "its dead-letter headers name another record"
                                : "tarry-source names another record";
  }
  return nullptr;
}

}  // namespace

CheckResult check_integrity(const HistoryIndex& evidence) {
  CheckResult findings;
  evidence.for_each_record([&](const RecordHistory& journey) {
    for (const Delivered* delivery : journey.deliveries) {
      if (const char* what = damage(*journey.produced, *delivery)) {
        findings.add(delivery->t, &journey,
                     [&] { return fmt::format("{}: {}", what, format_timeline(journey)); });
      }
    }
  });
  for (const Delivered* stray : evidence.unexpected_deliveries) {
    findings.add(stray->t, nullptr, [&] {
      const std::string what = stray->id ? fmt::format("record {}", static_cast<std::uint64_t>(*stray->id))
                                         : "a record with no id";
      return fmt::format(
          "{} was delivered at {} by instance {}, but never produced to the source of route {:?}", what,
          format_instant(stray->t), stray->instance, stray->route);
    });
  }
  return findings;
}

}  // namespace tarry::props
