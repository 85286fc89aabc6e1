#pragma once

#include "sim/workload/generator.hpp"
#include "sim/workload/ordered_appends.hpp"

// The two ways to send a workload's records to Kafka. Each function runs on the calling thread, and returns
// when every record is acknowledged. Each throws ConfigError if the Kafka properties are refused,
// ScenarioRefused if the producer refuses a record, and HarnessError if the brokers do.
namespace tarry::sim {

/// Uses a plain or a transactional librdkafka producer, as the workload says. For simulated and live runs.
void run_with_librdkafka(WorkloadContext context);
/// Uses the library's `tarry::Producer`. Only for simulated runs, because it needs the recorder's view of the
/// brokers.
void run_with_ordered_producer(WorkloadContext context, const OrderedAppends& appends);

/// A burst of sends lets other fibers run after this many records. The runtime would otherwise take a long
/// burst for a busy loop.
inline constexpr std::int64_t yield_every = 10'000;

}  // namespace tarry::sim
