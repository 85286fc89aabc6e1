#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/core/dispatch/send.hpp"

// The headers that Tarry adds to what it forwards.
namespace tarry::sinks {

// For targets that have no place of their own for a key, and know no null.
inline constexpr std::string_view key_header = "tarry-key";
inline constexpr std::string_view null_value_header = "tarry-null-value";

/// "topic/partition/offset", which is the same for a repeat.
std::string source_id(const std::string& topic, const SendId& send_id);

/// `tarry-source` and `tarry-timestamp` and, for a dead letter, those of Spring Kafka.
std::vector<Header> added_headers(const Route& route, const core::Send& send);

/// The same, one by one and with no copy.
using AddHeader = std::function<void(std::string_view name, std::string_view value)>;
void add_headers(const Route& route, const core::Send& send, const AddHeader& add);

}  // namespace tarry::sinks
