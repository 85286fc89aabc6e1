#pragma once

#include <string>
#include <vector>

#include "engine/core/send.hpp"

// The headers that Tarry adds to what it forwards.
namespace tarry::sinks {

/// "topic/partition/offset", which is the same for a repeat.
std::string source_id(const std::string& topic, const core::Ticket& ticket);

/// `tarry-source` and `tarry-timestamp` and, for a dead letter, those of Spring Kafka.
std::vector<Header> labels_for(const Route& route, const core::Send& send);

}  // namespace tarry::sinks
