#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/process.hpp"

namespace tarry::sim {

using PartitionsByTopic = std::map<std::string, std::vector<std::int32_t>>;

inline std::vector<std::int32_t> partitions_of(const std::string& topic,
                                               const PartitionsByTopic& partitions) {
  const auto found = partitions.find(topic);
  return found == partitions.end() ? std::vector<std::int32_t>{} : found->second;
}

/// Stands for the transaction coordinator where a group's name is expected. No group has an empty name.
inline constexpr std::string_view transaction_coordinator_key{};

/// Callbacks for what the simulated brokers see get in their clients' way: rebalances, refused commits,
/// absent leaders and coordinators, and open transactions. The same rules apply as for a BrokerObserver.
class ObstacleObserver {
 public:
  /// A Heartbeat's answer told the client that its group is rebalancing.
  virtual void rebalance_announced(const Process& /*client*/, std::string_view /*group*/) {}
  /// The client asked to join the group, and says that it still owns the partitions `keeps`.
  virtual void joining(const Process& /*client*/, std::string_view /*group*/,
                       const PartitionsByTopic& /*keeps*/) {}
  /// A static member is about to be fenced, after a late JoinGroup request of its instance's earlier process.
  virtual void fenced_by_stale_join(const Process& /*client*/) {}
  /// An OffsetCommit or a TxnOffsetCommit was answered with an error.
  virtual void commit_refused(const Process& /*client*/, std::string_view /*group*/) {}

  /// These two are called for each partition and each coordinator whenever a broker stops or starts, and
  /// again after any failover.
  virtual void leader_is_up(std::string_view /*topic*/, std::int32_t /*partition*/, bool /*up*/) {}
  /// `group` is `transaction_coordinator_key` for the transaction coordinator.
  virtual void coordinator_is_up(std::string_view /*group*/, bool /*up*/) {}

  /// A topic was created or deleted.
  virtual void topic_exists(std::string_view /*topic*/, bool /*exists*/) {}

  /// An instance's producer has only now found out that the coordinator has failed over.
  virtual void coordinator_moved(std::string_view /*group*/) {}

  /// A producer added a partition to its transaction, or a group's offsets. The first such call begins it.
  virtual void transaction_has_partition(const Process& /*client*/, std::int64_t /*producer*/,
                                         std::string_view /*topic*/, std::int32_t /*partition*/) {}
  virtual void transaction_has_offsets(const Process& /*client*/, std::int64_t /*producer*/,
                                       std::string_view /*group*/) {}
  virtual void transaction_ended(std::int64_t /*producer*/) {}

 protected:
  ~ObstacleObserver() = default;
};

}  // namespace tarry::sim
