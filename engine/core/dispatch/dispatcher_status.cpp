// What the Dispatcher tells about its records, without changing them.

#include <algorithm>
#include <ranges>

#include "engine/base/assert.hpp"
#include "engine/core/dispatch/ordered_queues.hpp"

namespace tarry::core {

std::size_t Dispatcher::sends_in_flight(AssignmentKey key) const {
  return partition_at(key).in_flight.size();
}
std::size_t Dispatcher::calls_in_flight(AssignmentKey key) const { return partition_at(key).calls; }
std::size_t Dispatcher::count_blocked(AssignmentKey key) const { return partition_at(key).blocked.size(); }

const std::map<Offset, Failures>& Dispatcher::failing(AssignmentKey key) const {
  return partition_at(key).failing;
}

std::optional<Offset> Dispatcher::first_in_flight(AssignmentKey key) const {
  const auto& in_flight = partition_at(key).in_flight;
  if (in_flight.empty()) return std::nullopt;
  return std::ranges::min_element(in_flight, {}, &Entry::offset)->offset;
}

bool Dispatcher::has_skipped_send_in_flight(AssignmentKey key) const {
  return std::ranges::any_of(partition_at(key).in_flight,
                             [](const Entry& each) { return each.skip.has_value(); });
}

std::size_t Dispatcher::count_records(AssignmentKey key) const {
  std::size_t records = 0;
  for (const auto& [id, queue] : partition_at(key).queues) records += queue->entries.size();
  return records;
}

void Dispatcher::check_invariants() const {
  std::size_t calls = 0;
  std::size_t isolated_sends = 0;
  std::size_t queues = 0;
  for (const auto& [id, assignments] : storage_->assignments) {
    for (const PartitionQueues& partition : assignments) {
      TARRY_ASSERT(partition.awaits_earlier_assignment == (&partition != &assignments.front()));
      calls += partition.calls;
      queues += partition.queues.size();
      isolated_sends += check_invariants(partition);
    }
  }
  TARRY_ASSERT(calls == calls_in_flight_);
  TARRY_ASSERT(isolated_sends == isolated_sends_in_flight_);
  TARRY_ASSERT(queues == storage_->queues.size());
}

std::size_t Dispatcher::check_invariants(const PartitionQueues& partition) const {
  std::size_t isolated_sends = 0;
  for (const Entry& entry : partition.in_flight) {
    TARRY_ASSERT(entry.is_in_flight && entry.queue->partition == &partition);
    if (entry.holds_isolated_slot) ++isolated_sends;
  }
  if (partition.state == PartitionQueues::State::removed) {
    TARRY_ASSERT(!partition.in_flight.empty());
    return isolated_sends;
  }
  std::size_t sends = 0;
  for (const auto& [id, queue] : partition.queues) {
    sends += queue->in_flight;
    // Otherwise nothing would ever make the queue send again.
    TARRY_ASSERT(queue->in_flight > 0 || queue->ref_version != 0);
    TARRY_ASSERT(!settings_.concurrency || queue->in_flight <= 1);
  }
  TARRY_ASSERT(sends == partition.in_flight.size());
  return isolated_sends;
}

}  // namespace tarry::core
