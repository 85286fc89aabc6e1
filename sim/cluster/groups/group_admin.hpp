#pragma once

#include "sim/cluster/groups/groups.hpp"
#include "sim/protocol/messages/group_admin.hpp"

// The requests by which admin clients list, describe and delete groups.
namespace tarry::sim {

protocol::ListGroups::Response list_groups(Groups& groups, const Caller& caller,
                                           const protocol::ListGroups& request);
protocol::DescribeGroups::Response describe_groups(Groups& groups, const Caller& caller,
                                                   const protocol::DescribeGroups& request);
protocol::ConsumerGroupDescribe::Response describe_consumer_groups(
    Groups& groups, const Caller& caller, const protocol::ConsumerGroupDescribe& request);
protocol::DeleteGroups::Response delete_groups(Groups& groups, const Caller& caller,
                                               const protocol::DeleteGroups& request);

}  // namespace tarry::sim
