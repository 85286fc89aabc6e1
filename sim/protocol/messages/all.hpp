#pragma once

#include <tuple>

#include "sim/protocol/messages/classic_group.hpp"
#include "sim/protocol/messages/consumer_group.hpp"
#include "sim/protocol/messages/group_admin.hpp"
#include "sim/protocol/messages/logs.hpp"
#include "sim/protocol/messages/metadata.hpp"
#include "sim/protocol/messages/offsets.hpp"
#include "sim/protocol/messages/refused.hpp"
#include "sim/protocol/messages/topics.hpp"
#include "sim/protocol/messages/transactions.hpp"

namespace tarry::sim::protocol {

/// Every kind of request that the simulator can read.
using AllRequests =
    std::tuple<Produce, Fetch, ListOffsets, OffsetForLeaderEpoch, DeleteRecords, ApiVersions, Metadata,
               DescribeCluster, FindCoordinator, CreateTopics, DeleteTopics, CreatePartitions,
               DescribeConfigs, JoinGroup, SyncGroup, Heartbeat, LeaveGroup, ConsumerGroupHeartbeat,
               ListGroups, DescribeGroups, ConsumerGroupDescribe, DeleteGroups, OffsetCommit, TxnOffsetCommit,
               OffsetFetch, InitProducerId, AddPartitionsToTxn, AddOffsetsToTxn, EndTxn, SaslHandshake,
               DescribeAcls, CreateAcls, DeleteAcls, AlterConfigs, IncrementalAlterConfigs, OffsetDelete>;

/// Calls `visit` with a default request of each kind.
void for_each_request(auto visit) {
  std::apply([&](auto&&... requests) { (visit(requests), ...); }, AllRequests{});
}

}  // namespace tarry::sim::protocol
