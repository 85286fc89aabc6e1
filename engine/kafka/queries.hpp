#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/core/checkpoint.hpp"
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

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic);
/// By partition.
std::vector<core::Offset> read_ends(rd_kafka_t& client, const std::string& topic, std::int32_t count);
/// What the consumer's group has committed, in the order of the list.
std::vector<std::optional<core::Checkpoint>> read_commits(rd_kafka_t& consumer,
                                                          rd_kafka_topic_partition_list_t& list);

/// Makes the consumer look now for new partitions of its topic. It does not throw.
void refresh_subscription(rd_kafka_t& consumer);

}  // namespace tarry::kafka
