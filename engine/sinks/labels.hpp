#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/core/send.hpp"

// The headers that Tarry adds to what it forwards.
namespace tarry::sinks {

// For targets that have no place of their own for a key, and know no null.
inline constexpr std::string_view key_label = "tarry-key";
inline constexpr std::string_view null_value_label = "tarry-null-value";

/// "topic/partition/offset", which is the same for a repeat.
std::string source_id(const std::string& topic, const core::Ticket& ticket);

/// `tarry-source` and `tarry-timestamp` and, for a dead letter, those of Spring Kafka.
std::vector<Header> labels_for(const Route& route, const core::Send& send);

/// The same, one by one and with no copy.
using AddLabel = std::function<void(std::string_view name, std::string_view value)>;
void label(const Route& route, const core::Send& send, const AddLabel& add);

}  // namespace tarry::sinks
