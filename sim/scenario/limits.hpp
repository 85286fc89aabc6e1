#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "sim/base/time.hpp"

// The largest scenario that the parser accepts. The limits keep a mistyped number from exhausting memory or
// overflowing a time. docs/scenarios.md lists them for users.
namespace tarry::sim::limits {

inline constexpr int brokers = 32;
inline constexpr int instances = 64;
inline constexpr int partitions = 4096;       ///< In one topic.
inline constexpr int all_partitions = 32768;  ///< In all topics together, after their expansions.
inline constexpr std::size_t topics = 512;
inline constexpr std::size_t workloads = 64;
inline constexpr std::int64_t outputs = 1000;  ///< Of one record.
inline constexpr std::size_t faults = 1000;
inline constexpr std::int64_t records = 5'000'000;                    ///< In all workloads together.
inline constexpr std::int64_t bytes = std::int64_t{1} << 31;          ///< In all records' values together.
inline constexpr std::int64_t record_size = 4 << 20;                  ///< In bytes.
inline constexpr std::size_t capture_bytes = std::size_t{256} << 20;  ///< The size of a traffic capture file.
inline constexpr Duration latency = std::chrono::minutes{1};
inline constexpr Duration time = std::chrono::days{45};  ///< Any one time or duration.

}  // namespace tarry::sim::limits
