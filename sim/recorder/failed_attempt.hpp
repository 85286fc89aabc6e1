#pragma once

#include "props/history/obstacle_events.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/scenario/scenario.hpp"

namespace tarry::sim {

inline props::AttemptFailed::Destination destination_of(const Route& route, std::string_view topic) {
  using enum props::AttemptFailed::Destination;
  if (topic == route.store) return store;
  return topic == route.dead_letter ? dead_letter : target;
}

/// For a batch of more than `max_bytes`: whether this record of it might be too large in a batch of its own.
inline bool could_exceed_alone(const Record& record, const ProducedBatch& batch, std::size_t max_bytes) {
  constexpr std::size_t batch_overhead = 70;
  constexpr std::size_t header_overhead = 4;
  return batch.records.size() == 1 ||
         record.size() + batch_overhead + (header_overhead * record.headers.size()) > max_bytes;
}

/// The event for an attempt that a `sink-fail` fault fails at this moment, whatever the kind of target. The
/// caller adds the records, and what the failure does to the connection.
inline props::AttemptFailed failed_attempt(const Fault& fault, const Route& route, const Process& sender) {
  using enum props::AttemptFailed::Outcome;
  constexpr std::array outcomes{refused, unanswered, answer_lost, rejected};  // In the order of SinkFailure.
  const Instant now = Simulation::current().now();
  const bool is_certain = fault.probability >= 1;
  return {.t = now,
          .started = now,
          .until = now,
          .route = route.name,
          .instance = sender.host->instance,
          .outcome = outcomes.at(static_cast<std::size_t>(fault.mode)),
          .fails_until = is_certain ? fault.end() : now,
          .fails_every_record = is_certain && !fault.key && !fault.over};
}

}  // namespace tarry::sim
