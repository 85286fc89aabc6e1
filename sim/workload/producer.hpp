#pragma once

#include "sim/workload/generator.hpp"
#include "sim/workload/ordered_appends.hpp"

namespace tarry::sim {

/// Each plays it on the calling thread, and returns when every record is acknowledged. They throw
/// ConfigError, ScenarioRefused and HarnessError.
void run_with_librdkafka(WorkloadContext context);
/// Only in a simulation.
void run_with_ordered_producer(WorkloadContext context, const OrderedAppends& appends);

/// How long before its start a workload's producer connects.
inline constexpr Duration time_to_connect = std::chrono::seconds{10};
/// A burst lets others run after this many records, or a long one would be taken for a spin.
inline constexpr std::int64_t yield_every = 10'000;

}  // namespace tarry::sim
