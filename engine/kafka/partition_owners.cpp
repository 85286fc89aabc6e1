#include "engine/kafka/partition_owners.hpp"

#include <string_view>
#include <vector>

#include "engine/kafka/admin.hpp"

namespace tarry::kafka {
namespace {

using Description = rd_kafka_ConsumerGroupDescription_t;

/// Null if the request failed as a whole.
const Description* description_in(const Event& reply) {
  std::size_t count = 0;
  const Description** groups = rd_kafka_DescribeConsumerGroups_result_groups(reply.get(), &count);
  return count > 0 ? *groups : nullptr;
}

rd_kafka_resp_err_t error_in(const Event& reply) {
  const Description* group = description_in(reply);
  return group != nullptr ? rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(group))
                          : rd_kafka_event_error(reply.get());
}

/// librdkafka could find the coordinator itself, but it uses freed memory if it does so after the request has
/// timed out. It also aborts if a client is destroyed before such a request ends, so all replies are awaited.
std::vector<Event> ask_every_broker(rd_kafka_t& client, const std::string& group, const std::string& topic) {
  const std::vector<std::int32_t> brokers = read_broker_ids(client, topic);
  const Queue queue{rd_kafka_queue_new(&client)};
  const AdminOptions options = admin_options(client);
  const char* name = group.c_str();
  for (const std::int32_t broker : brokers) {
    rd_kafka_AdminOptions_set_broker(options.get(), broker, nullptr, 0);
    rd_kafka_DescribeConsumerGroups(&client, &name, 1, options.get(), queue.get());
  }
  std::vector<Event> replies(brokers.size());
  for (Event& reply : replies) reply.reset(rd_kafka_queue_poll(queue.get(), -1));
  return replies;
}

PartitionOwners owners_in(const Description& group, const std::string& topic) {
  PartitionOwners owners{rd_kafka_ConsumerGroupDescription_state(&group) ==
                         RD_KAFKA_CONSUMER_GROUP_STATE_STABLE};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(&group); ++i) {
    const auto* member = rd_kafka_ConsumerGroupDescription_member(&group, i);
    const auto* partitions =
        rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member));
    if (partitions == nullptr) continue;
    const char* instance = rd_kafka_MemberDescription_group_instance_id(member);
    std::string_view host = rd_kafka_MemberDescription_host(member);
    host.remove_prefix(host.starts_with('/') ? 1 : 0);
    const std::string name =
        (instance != nullptr ? instance : rd_kafka_MemberDescription_consumer_id(member)) +
        ('@' + std::string{host});
    for (const auto& element : elements(*partitions)) {
      if (element.topic == topic) owners.names[PartitionId{element.partition}] = name;
    }
  }
  return owners;
}

}  // namespace

PartitionOwners read_partition_owners(rd_kafka_t& client, const std::string& group,
                                      const std::string& topic) {
  rd_kafka_resp_err_t reason = RD_KAFKA_RESP_ERR_NOT_COORDINATOR;
  for (const Event& reply : ask_every_broker(client, group, topic)) {
    const rd_kafka_resp_err_t error = error_in(reply);
    if (error == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND) return {};
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return owners_in(*description_in(reply), topic);
    if (reason == RD_KAFKA_RESP_ERR_NOT_COORDINATOR) reason = error;
  }
  throw QueryError{"cannot describe the group " + group + ": " + rd_kafka_err2str(reason)};
}

}  // namespace tarry::kafka
