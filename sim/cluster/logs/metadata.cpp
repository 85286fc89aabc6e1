// The requests that describe the brokers and the leaders. Every broker has a replica of every partition, and
// knows of each change at once.

#include <algorithm>
#include <set>

#include "sim/cluster/logs/requests.hpp"

namespace tarry::sim {
namespace {

using protocol::Metadata;

constexpr const char* cluster_id = "tarry-sim";

BrokerId controller(const Brokers& brokers) {
  return brokers.up().empty() ? protocol::no_broker : brokers.up().front();
}

Metadata::Topic describe(const LogTopic& topic, const Brokers& brokers) {
  std::vector<BrokerId> offline;
  std::ranges::set_difference(brokers.all(), brokers.up(), std::back_inserter(offline));
  Metadata::Topic described{Error::none, topic.name, topic.id};
  described.partitions.reserve(topic.partitions.size());
  for (std::int32_t index = 0; const LogPartition& partition : topic.partitions) {
    const Leadership& leader = partition.leader;
    described.partitions.push_back({leader.is_online() ? Error::none : Error::leader_not_available, index++,
                                    leader.broker(), leader.epoch(), brokers.all(),
                                    leader.is_online() ? brokers.up() : std::vector<BrokerId>{}, offline});
  }
  return described;
}

Metadata::Topic describe(Logs& logs, const Metadata::TopicName& asked, bool may_create) {
  if (asked.id != protocol::Uuid{}) {
    const LogTopic* topic = logs.find(asked.id);
    return topic != nullptr ? describe(*topic, logs.brokers())
                            : Metadata::Topic{Error::unknown_topic_id, std::nullopt, asked.id};
  }
  const std::string name = asked.name.value_or("");
  if (const LogTopic* topic = logs.find(name)) return describe(*topic, logs.brokers());
  if (!is_valid_topic_name(name)) return {Error::invalid_topic, name};
  // Kafka answers before it has created the topic, so only the client's next request finds it.
  if (may_create && logs.partition_count() < Logs::max_partitions) logs.create(name, 1, TopicConfig{{}});
  return {Error::unknown_topic_or_partition, name};
}

}  // namespace

Metadata::Response describe_metadata(Logs& logs, const Caller& caller, const Metadata& request) {
  const Brokers& brokers = logs.brokers();
  Metadata::Response response{.cluster_id = cluster_id, .controller = controller(brokers)};
  for (const BrokerId broker : brokers.up()) response.brokers.push_back({brokers.address(broker)});
  if (!request.topics || (request.topics->empty() && caller.version == 0)) {
    for (const auto& [name, topic] : logs.topics()) response.topics.push_back(describe(topic, brokers));
    return response;
  }
  std::set<std::pair<protocol::NullableString, protocol::Uuid>> seen;
  for (const Metadata::TopicName& asked : *request.topics) {
    if (seen.emplace(asked.name, asked.id).second)
      response.topics.push_back(
          describe(logs, asked, request.allow_auto_create && brokers.options().auto_create_topics));
  }
  for (const Metadata::Topic& topic : response.topics) {
    if (topic.error == Error::unknown_topic_or_partition)
      brokers.observer().asked_for_missing_topic(caller.client, topic.name.value_or(""));
  }
  return response;
}

protocol::DescribeCluster::Response describe_cluster(Logs& logs, const Caller& /*caller*/,
                                                     const protocol::DescribeCluster& request) {
  const Brokers& brokers = logs.brokers();
  protocol::DescribeCluster::Response response{cluster_id, controller(brokers)};
  for (const BrokerId broker : request.include_fenced ? brokers.all() : brokers.up())
    response.brokers.push_back({brokers.address(broker), !brokers.is_up(broker)});
  return response;
}

}  // namespace tarry::sim
