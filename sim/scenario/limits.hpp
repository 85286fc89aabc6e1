#pragma once

#include <chrono>
#include <cstdint>

#include "sim/base/time.hpp"

namespace tarry::sim::limits {

inline constexpr int brokers = 32;
inline constexpr int instances = 64;
inline constexpr int partitions = 4096;  ///< Of one topic.
inline constexpr int all_partitions = 32768;
inline constexpr std::size_t topics = 512;
inline constexpr std::size_t workloads = 64;
inline constexpr std::size_t faults = 1000;
inline constexpr std::int64_t records = 5'000'000;            ///< Of all workloads.
inline constexpr std::int64_t bytes = std::int64_t{1} << 31;  ///< Of all values.
inline constexpr std::int64_t record_size = 4 << 20;
inline constexpr std::size_t dump_bytes = std::size_t{256} << 20;
inline constexpr Duration latency = std::chrono::minutes{1};
inline constexpr Duration time = std::chrono::days{45};  ///< For any one time, delay or length.

}  // namespace tarry::sim::limits
