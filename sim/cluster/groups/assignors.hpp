#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/protocol/fields.hpp"

// The coordinator's assignors for KIP-848. Each keeps the promises of Kafka's assignor of its name, but need
// not choose the same partitions.
namespace tarry::sim {

/// A topic's id and a partition.
using PartitionById = std::pair<protocol::Uuid, std::int32_t>;
/// By member id.
using TargetAssignment = std::map<std::string, std::set<PartitionById>>;

struct SubscribedTopic {
  std::int32_t partitions = 0;
  std::set<std::string> members{};

  bool operator==(const SubscribedTopic&) const = default;
};

using Subscriptions = std::map<protocol::Uuid, SubscribedTopic>;

/// Balances all the partitions over the members, and moves as few as it can.
TargetAssignment assign_uniform(const Subscriptions& subscriptions, const TargetAssignment& previous);
/// Gives each member one run of each topic, so that topics of one size are divided alike.
TargetAssignment assign_range(const Subscriptions& subscriptions);

}  // namespace tarry::sim
