#include "engine/core/route/policy_context.hpp"

#include <utility>

#include "engine/base/probe.hpp"

namespace tarry::core {

void PolicyContext::hold_queue_until_commit(AssignedPartition& partition,
                                            const PackedRecord& given_up) const {
  partition.queues_awaiting_commit[parts_.dispatcher->queue_of(given_up)] = false;
  commit_soon();
}

bool PolicyContext::queue_awaits_commit(const AssignedPartition& partition,
                                        const PackedRecord& record) const {
  const auto& waiting = partition.queues_awaiting_commit;
  return !waiting.empty() && waiting.contains(parts_.dispatcher->queue_of(record));
}

void PolicyContext::set_paused(AssignedPartition& partition, bool paused) const {
  if (std::exchange(partition.paused, paused) == paused) return;
  count_probe(Probe::buffer_full, paused);
  push_urgent(paused ? Action{Pause{partition.id()}} : Action{Resume{partition.id()}});
}

}  // namespace tarry::core
