#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "engine/base/record.hpp"

// The real clock and waiting, for the benchmark.
namespace tarry::bench {

using Seconds = std::chrono::duration<double>;

/// The longest that the benchmark waits for anything.
inline constexpr Duration max_wait = std::chrono::minutes{5};

/// The wall clock, rounded down to a millisecond like a Kafka timestamp.
Timestamp wall_time();

/// Polls until `condition` is true. After `max_wait`, throws a std::runtime_error that names `what`.
void wait_until(const std::string& what, const std::function<bool()>& condition);

}  // namespace tarry::bench
