#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/dispatch/send.hpp"

// The headers that Tarry adds to the records that it forwards.
namespace tarry::sinks {

// AMQP and HTTP have no field for a record's key, and cannot tell a null value from an empty one. Their sinks
// use these two headers instead.
inline constexpr std::string_view key_header = "tarry-key";
inline constexpr std::string_view null_value_header = "tarry-null-value";

/// The headers without the oldest of those that Tarry added, so that each of their names is left 16 times at
/// most. A record that goes round and round, through a dead-letter topic, would otherwise grow without end.
std::vector<Header> without_oldest_added_headers(std::vector<Header> headers);
inline constexpr std::size_t max_added_headers_of_a_name = 16;

/// The record id, "topic/partition/offset".
std::string record_id(const std::string& topic, const SendId& send_id);

/// The record id, "@", and the due time in epoch milliseconds or 0. Unlike the record id, it does not recur
/// if the source is made anew, or if two routes delay one record differently.
std::string delivery_id(const std::string& topic, const core::Send& send);

/// Returns `tarry-source`, and `tarry-timestamp` if the record has a timestamp. A dead letter also gets the
/// `kafka_dlt-*` headers that Spring Kafka uses.
std::vector<Header> added_headers(const Route& route, const core::Send& send);

/// The name and the value are valid only during the call.
using AddHeader = std::function<void(std::string_view name, std::string_view value)>;
/// Passes the same headers as `added_headers` to `add`, one at a time, which avoids copying them.
void add_headers(const Route& route, const core::Send& send, const AddHeader& add);

}  // namespace tarry::sinks
