// The mock leaves a partition or a group with its broker when that goes down. Kafka elects another.
// Nothing moves back when the broker returns, as with Kafka until its next leader rebalance.

#include "sim/cluster/features/features.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

void fail_over(Mock& mock, ClusterState& state, const std::set<BrokerId>& replaced,
               std::span<const BrokerId> up) {
  if (up.empty()) return;
  std::size_t moves = 0;
  const auto successor = [&] { return up[moves++ % up.size()]; };
  for (auto& [name, topic] : state.topics) {
    for (std::int32_t index = 0; ClusterState::Partition & partition : topic.partitions) {
      if (replaced.contains(partition.leader)) {
        const BrokerId leader = successor();
        mock.set_leader(name, index, leader);
        partition.leader = leader;
      }
      ++index;
    }
  }
  for (auto& [group, coordinator] : state.coordinators) {
    if (!replaced.contains(coordinator.broker)) continue;
    constexpr std::chrono::seconds time_to_load{1};
    coordinator = {successor(), Simulation::current().now() + time_to_load};
    mock.set_coordinator(group, coordinator.broker);
  }
  Simulation::current().scheduler().wake_all(state.changed);
}

}  // namespace tarry::sim
