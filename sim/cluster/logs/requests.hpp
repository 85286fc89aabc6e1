#pragma once

#include <functional>

#include "sim/cluster/logs/logs.hpp"
#include "sim/protocol/messages/logs.hpp"
#include "sim/protocol/messages/topics.hpp"

// The requests that the logs answer, under the name of the file that has them.
namespace tarry::sim {

// produce.cpp

/// What others have to say about a batch before it is appended. Each returns an error to refuse it.
struct AppendChecks {
  std::function<Error(const ProducedBatch&)> faults;
  /// Called for a transaction's first batch in the partition.
  std::function<Error(const ProducedBatch&, protocol::ProducerId)> transaction;
};

/// Handles one partition's part of a Produce.
protocol::Produce::Result append(Logs& logs, const Caller& caller, const std::string& topic,
                                 const protocol::Produce::Partition& request, const AppendChecks& checks);

// fetch.cpp

protocol::Fetch::Response fetch(Logs& logs, const Caller& caller, const protocol::Fetch& request);

// offsets.cpp

protocol::ListOffsets::Response list_offsets(Logs& logs, const Caller& caller,
                                             const protocol::ListOffsets& request);
protocol::OffsetForLeaderEpoch::Response offset_for_leader_epoch(
    Logs& logs, const Caller& caller, const protocol::OffsetForLeaderEpoch& request);
protocol::DeleteRecords::Response delete_records(Logs& logs, const Caller& caller,
                                                 const protocol::DeleteRecords& request);

// metadata.cpp

protocol::Metadata::Response describe_metadata(Logs& logs, const Caller& caller,
                                               const protocol::Metadata& request);
protocol::DescribeCluster::Response describe_cluster(Logs& logs, const Caller& caller,
                                                     const protocol::DescribeCluster& request);

// topic_admin.cpp

bool is_valid_topic_name(std::string_view name);
protocol::CreateTopics::Response create_topics(Logs& logs, const Caller& caller,
                                               const protocol::CreateTopics& request);
protocol::CreatePartitions::Response create_partitions(Logs& logs, const Caller& caller,
                                                       const protocol::CreatePartitions& request);
protocol::DeleteTopics::Response delete_topics(Logs& logs, const Caller& caller,
                                               const protocol::DeleteTopics& request);
protocol::DescribeConfigs::Response describe_configs(Logs& logs, const Caller& caller,
                                                     const protocol::DescribeConfigs& request);

}  // namespace tarry::sim
