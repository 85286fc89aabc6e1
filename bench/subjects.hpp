#pragma once

#include <string>

// The contenders that are part of this program. Each runs until it is killed, in the group named `from`.
namespace tarry::bench {

inline constexpr int calls_at_once = 100;

/// The limit: librdkafka and nothing else. It has no delay, and commits without waiting for its sends.
void copy(const std::string& brokers, const std::string& from, const std::string& to);

/// The engine with a handler of 2 ms. Aborts if a key's records come out of order.
void handle(const std::string& brokers, const std::string& from);

}  // namespace tarry::bench
