#pragma once

#include <functional>

#include "engine/core/record.hpp"
#include "props/history.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

class Ledger;

/// A workload in one run, simulated or live. Its records get ids from `first_id` on, and a `produced` line
/// each.
struct Performance {
  const Workload* workload;
  Properties properties;
  props::RecordId first_id;
  Random random;
  Duration wall_at_start;  ///< Since the epoch.
  std::function<Instant()> now;
  std::function<void(Instant)> sleep_until;
  std::function<void(props::Produced)> write;

  /// Record number `index`, with as much of its line as is known when it is sent, which is now.
  std::pair<core::Record, props::Produced> next(std::int64_t index);
};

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
