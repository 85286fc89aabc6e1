#pragma once

#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/core/route/actions.hpp"
#include "engine/core/route/events.hpp"
#include "engine/kafka/handles.hpp"

// Questions to the brokers. Each blocks for up to `query_timeout`, and throws QueryError.
namespace tarry::kafka {

inline constexpr std::chrono::milliseconds query_timeout{3000};

class QueryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A request can succeed as a whole and still fail for one partition.
rd_kafka_resp_err_t first_error(rd_kafka_resp_err_t overall, const rd_kafka_topic_partition_list_t* list);
PartitionList all_partitions(const std::string& topic, std::int32_t count);
PartitionList list_of(const std::string& topic, std::span<const PartitionId> partitions);
PartitionList to_offsets(const std::string& topic, const core::Commit& commit);
core::CommitOutcome commit_outcome(rd_kafka_resp_err_t error);

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic);
/// For a list of one topic's partitions.
std::map<PartitionId, Offset> read_end_offsets(rd_kafka_t& client, rd_kafka_topic_partition_list_t& list);
/// What the consumer's group has committed, in the order of the list.
std::vector<std::optional<Checkpoint>> read_commits(rd_kafka_t& consumer,
                                                    rd_kafka_topic_partition_list_t& list);

/// Behind the last record or transaction marker that the consumer has handed out. It asks no broker.
Offset position_of(rd_kafka_t& consumer, const std::string& topic, std::int32_t partition);

/// Gives a new client a moment to connect, since librdkafka waits 500 ms after finding no broker up. It does
/// not throw.
void await_brokers(rd_kafka_t& client, const std::string& topic);

/// Makes the consumer look now for new partitions of its topic. It does not throw.
void refresh_subscription(rd_kafka_t& consumer);

}  // namespace tarry::kafka
