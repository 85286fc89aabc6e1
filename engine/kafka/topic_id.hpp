#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/checkpoint.hpp"

namespace tarry::kafka {

struct TopicIdentity {
  /// Empty if the topic does not exist. It changes when the topic is deleted and made again.
  std::string id{};
  std::size_t partitions = 0;

  /// Empty if the topic does not exist, or if librdkafka or the cluster has no topic ids.
  [[nodiscard]] std::optional<TopicTag> tag() const;
};

using TopicIdentities = std::map<std::string, TopicIdentity>;

/// A route's topics, as they were last seen.
struct KnownTopics {
  TopicIdentities in_source_cluster;
  TopicIdentities in_target_cluster;  ///< If the target is in a second cluster.
};

/// Before librdkafka 2.3, every id is the same. Topics about which the brokers say neither are left out.
/// Throws QueryError.
TopicIdentities read_topic_ids(rd_kafka_t& client, const std::vector<std::string>& topics);

/// Empty if the brokers do not answer.
TopicIdentities try_read_topic_ids(rd_kafka_t& client, const std::vector<std::string>& topics);

/// Whether the brokers say that the client may not do this with the topic. Before librdkafka 2.3 they cannot
/// be asked. Throws QueryError.
bool is_denied(rd_kafka_t& client, const std::string& topic, rd_kafka_AclOperation_t operation);

/// Empty if librdkafka or the cluster has no topic ids. Throws QueryError, also if the topic does not exist.
std::optional<TopicTag> read_topic_tag(rd_kafka_t& client, const std::string& topic);

}  // namespace tarry::kafka
