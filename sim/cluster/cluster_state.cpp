#include "sim/cluster/cluster_state.hpp"

#include <algorithm>

namespace tarry::sim {

std::int64_t ClusterState::Partition::stable_offset() const {
  std::int64_t stable = end_offset;
  for (const auto& [producer, first_offset] : open_transactions) stable = std::min(stable, first_offset);
  return stable;
}

void ClusterState::Partition::end_transaction(std::int64_t producer, bool commit,
                                              std::int64_t marker_offset) {
  const auto ended = open_transactions.extract(producer);
  if (!ended) return;
  if (!commit) {
    aborted.push_back({producer, ended.mapped(), marker_offset});
    std::erase_if(unstable_batches, [&](const UnstableBatch& batch) {
      return batch.producer == producer && batch.offset >= ended.mapped();
    });
  }
  for (; !unstable_batches.empty() && unstable_batches.front().offset < stable_offset();
       unstable_batches.pop_front())
    unstable_batches.front().notify_observer(true);
  for (const UnstableBatch& batch : unstable_batches) {
    if (batch.producer == producer && batch.offset >= ended.mapped()) batch.notify_observer(false);
  }
}

}  // namespace tarry::sim
