#pragma once

#include <map>
#include <string>

#include "engine/kafka/queries.hpp"

namespace tarry::kafka {

struct PartitionOwners {
  bool is_stable = false;                      ///< Otherwise the group is rebalancing, or has no member.
  std::map<PartitionId, std::string> names{};  ///< A member's instance id or member id, "@", and its host.
};

/// Which of the group's members own the topic's partitions. It connects to every broker, blocks for a few
/// seconds at most, and throws QueryError on failure.
PartitionOwners read_partition_owners(rd_kafka_t& client, const std::string& group, const std::string& topic);

}  // namespace tarry::kafka
