#include "sim/recorder/delivered_record.hpp"

#include <fmt/core.h>

#include "sim/protocol/codec.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

/// Gives only the topic if the partition or the offset is missing or has the wrong size.
std::optional<std::string> dead_letter_source(const Record& record) {
  Bytes topic = last_header(record, "kafka_dlt-original-topic");
  const std::string partition = last_header(record, "kafka_dlt-original-partition").value_or("");
  const std::string offset = last_header(record, "kafka_dlt-original-offset").value_or("");
  if (!topic || partition.size() != sizeof(std::int32_t) || offset.size() != sizeof(std::int64_t))
    return topic;
  return fmt::format("{}/{}/{}", *topic, protocol::Decoder{partition}.read<std::int32_t>(),
                     protocol::Decoder{offset}.read<std::int64_t>());
}

/// An etf1 delivery has its target key as its key, and three added headers. A record that lacks any of this
/// is left as it is, so that its fingerprint shows the difference.
Record without_etf1_changes(Record record, const Route& route) {
  if (record.key != last_header(record, "scheduler-target-key") ||
      last_header(record, "scheduler-topic") != route.from || !last_header(record, "scheduler-timestamp")) {
    return record;
  }
  record.key = last_header(record, "scheduler-key");
  std::erase_if(record.headers, [](const Header& header) {
    return header.name == "scheduler-key" || header.name == "scheduler-topic" ||
           header.name == "scheduler-timestamp";
  });
  return record;
}

}  // namespace

std::optional<std::string> claimed_source(const Record& record, bool is_dead_letter) {
  return is_dead_letter ? dead_letter_source(record) : last_header(record, "tarry-source");
}

void inspect_delivery(props::Delivered& event, const Route& route, const Record& record,
                      std::string_view topic) {
  if (route.schedule == Schedule::etf1 && !event.dead_letter) {
    event.misrouted =
        !topic.empty() && topic != last_header(record, "scheduler-target-topic").value_or(route.to);
    event.fingerprint = fingerprint_of(without_etf1_changes(record, route));
  } else {
    event.fingerprint = fingerprint_of(record);
  }
  if (const auto other = std::ranges::find(route.targets, topic); other != route.targets.end())
    event.target_topic = 1 + static_cast<int>(other - route.targets.begin());
}

}  // namespace tarry::sim
