#pragma once

#include "sim/world/script.hpp"

namespace tarry::sim {

class Ledger;

/// Each plays it on the calling thread, and returns when every record is acknowledged. They throw
/// ConfigError, ScenarioRefused and HarnessError.
void play_through_librdkafka(Performance performance);
/// Only in a simulation.
void play_through_tarry(Performance performance, const Ledger& ledger);

/// How long before its start a workload's producer connects.
inline constexpr Duration time_to_connect = std::chrono::seconds{10};
/// A burst lets others run after this many records, or a long one would be taken for a spin.
inline constexpr std::int64_t breather = 10'000;

}  // namespace tarry::sim
