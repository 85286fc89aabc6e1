#include "sim/cluster/cluster_state.hpp"

#include <algorithm>

namespace tarry::sim {

std::int64_t ClusterState::Partition::stable_offset() const {
  std::int64_t stable = end_offset;
  for (const auto& [producer, first] : open) stable = std::min(stable, first);
  return stable;
}

void ClusterState::Partition::end_transaction(std::int64_t producer, bool commit, std::int64_t marker) {
  const auto ended = open.extract(producer);
  if (!ended) return;
  if (!commit) {
    aborted.push_back({producer, ended.mapped(), marker});
    std::erase_if(unseen, [&](const UnstableBatch& batch) {
      return batch.producer == producer && batch.offset >= ended.mapped();
    });
  }
  for (; !unseen.empty() && unseen.front().offset < stable_offset(); unseen.pop_front())
    unseen.front().tell(true);
  for (const UnstableBatch& batch : unseen) {
    if (batch.producer == producer && batch.offset >= ended.mapped()) batch.tell(false);
  }
}

}  // namespace tarry::sim
