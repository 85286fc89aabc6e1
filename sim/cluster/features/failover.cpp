// When a Kafka broker goes down, other brokers become the leaders of its partitions and the coordinators of
// its groups.
//
// The bare mock leaves partitions and groups with their broker, so they are unavailable until it returns.
//
// This feature moves them at once to brokers that are up. A new coordinator then spends a second loading (see
// coordinator_loading.cpp). Nothing moves back when the broker returns, as in Kafka before its next leader
// rebalance.

#include "sim/cluster/features/features.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

void fail_over(MockCluster& mock, ClusterState& state, const std::set<BrokerId>& failed_over,
               std::span<const BrokerId> up) {
  if (up.empty()) return;
  std::size_t moves = 0;
  const auto next_broker = [&] { return up[moves++ % up.size()]; };
  for (auto& [name, topic] : state.topics) {
    for (std::int32_t index = 0; ClusterState::Partition & partition : topic.partitions) {
      if (failed_over.contains(partition.leader)) {
        const BrokerId leader = next_broker();
        mock.set_leader(name, index, leader);
        partition.leader = leader;
      }
      ++index;
    }
  }
  for (auto& [group, coordinator] : state.coordinators) {
    if (!failed_over.contains(coordinator.broker)) continue;
    constexpr std::chrono::seconds time_to_load{1};
    coordinator = {next_broker(), Simulation::current().now() + time_to_load};
    mock.set_coordinator(group, coordinator.broker);
  }
  Simulation::current().scheduler().wake_all(state.changed);
}

}  // namespace tarry::sim
