#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "props/history/history.hpp"
#include "sim/base/record.hpp"
#include "tarry/config.hpp"

// Reads what the checks need to know from a record that has arrived at a target or a dead-letter topic.
namespace tarry::sim {

/// The record id, "topic/partition/offset", that the record's added headers claim. A dead letter has it in
/// Spring Kafka's dead-letter headers, and any other record in `tarry-source`. Empty if those headers are
/// missing.
std::optional<std::string> claimed_source(const Record& record, bool is_dead_letter);

/// Sets the event's `fingerprint`, `misrouted` and `target_topic`. The event's `dead_letter` must be set
/// already. `topic` is where the record arrived, and is empty if the target is not Kafka.
///
/// The fingerprint is the one that the record had in the route's source, so the changes that the etf1 header
/// format requires of a delivery are undone first.
void inspect_delivery(props::Delivered& event, const Route& route, const Record& record,
                      std::string_view topic);

}  // namespace tarry::sim
