#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/base/checkpoint.hpp"
#include "engine/kafka/handles.hpp"
#include "engine/kafka/partition_list.hpp"

// Blocking queries about partitions and offsets. Unless its comment says otherwise, each waits for up to
// `query_timeout`, and throws QueryError on failure.
namespace tarry::kafka {

inline constexpr std::chrono::milliseconds query_timeout{3000};
inline constexpr int query_timeout_ms = query_timeout.count();

/// A query failed or timed out. The same query may succeed later.
class QueryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic);

/// A topic is `hidden` if the client may not describe it. Kafka then does not say whether it exists.
enum class TopicPresence : std::uint8_t { exists, missing, hidden };
TopicPresence presence_of(rd_kafka_t& client, const std::string& topic);

inline bool topic_exists(rd_kafka_t& client, const std::string& topic) {
  return presence_of(client, topic) == TopicPresence::exists;
}

/// Admin requests go to the controller. librdkafka's mock cluster names one that is not among its brokers.
bool has_controller(rd_kafka_t& client, const std::string& topic);

std::vector<std::int32_t> read_broker_ids(rd_kafka_t& client, const std::string& topic);

/// The id of each partition's leader, which is negative if it has none.
std::vector<std::int32_t> read_leaders(rd_kafka_t& client, const std::string& topic);

/// The replication factor of the topic's first partition.
std::int32_t count_replicas(rd_kafka_t& client, const std::string& topic);

/// For each partition in the list, the first offset at or after a time in epoch milliseconds, if it has one.
/// The time may also be RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END. The list must be of one topic and
/// not empty, and its offsets are overwritten.
std::map<PartitionId, Offset> read_offsets_at(rd_kafka_t& client, rd_kafka_topic_partition_list_t& list,
                                              std::int64_t time, Duration timeout = query_timeout);

inline std::map<PartitionId, Offset> read_end_offsets(rd_kafka_t& client,
                                                      rd_kafka_topic_partition_list_t& list) {
  return read_offsets_at(client, list, RD_KAFKA_OFFSET_END);
}

/// The checkpoints that the consumer's group has committed, in the order of the list. An element is empty if
/// its partition has no commit. It also writes the committed offsets into the list.
std::vector<std::optional<Checkpoint>> read_commits(rd_kafka_t& consumer,
                                                    rd_kafka_topic_partition_list_t& list,
                                                    Duration timeout = query_timeout);

/// The offset after the last record or transaction marker that the consumer has passed. It contacts no
/// broker, and does not throw.
Offset position_of(rd_kafka_t& consumer, const std::string& topic, std::int32_t partition);

/// Waits up to a second for a new client to connect. A request that finds no broker connected would make
/// librdkafka wait 500 ms. It does not throw.
void await_brokers(rd_kafka_t& client, const std::string& topic);

/// Makes the consumer look for new partitions of its topic now. It does not throw.
void refresh_subscription(rd_kafka_t& consumer);

}  // namespace tarry::kafka
