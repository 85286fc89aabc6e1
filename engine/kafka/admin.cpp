#include "engine/kafka/admin.hpp"

#include <span>

namespace tarry::kafka {
namespace {

using AdminOptions = Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;
using NewTopic = Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy>;
using Resource = Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>;

/// For the requests that take an array, here of one element.
Event call_with_one(rd_kafka_t& client, auto request, auto* argument) {
  return call_admin_api(client, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* replies) {
    request(&client, &argument, 1, options, replies);
  });
}

}  // namespace

Event call_admin_api(rd_kafka_t& client, const AdminRequest& request) {
  const Queue replies{rd_kafka_queue_new(&client)};
  const AdminOptions options{rd_kafka_AdminOptions_new(&client, RD_KAFKA_ADMIN_OP_ANY)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), query_timeout_ms, nullptr, 0);
  request(options.get(), replies.get());
  Event reply{rd_kafka_queue_poll(replies.get(), -1)};
  if (rd_kafka_event_error(reply.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw NoAnswerError{rd_kafka_event_error_string(reply.get())};
  return reply;
}

Properties read_topic_settings(rd_kafka_t& client, const std::string& topic) {
  const Resource resource{rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str())};
  const Event reply = call_with_one(client, rd_kafka_DescribeConfigs, resource.get());
  std::size_t count = 0;
  const auto** results =
      rd_kafka_DescribeConfigs_result_resources(rd_kafka_event_DescribeConfigs_result(reply.get()), &count);
  Properties settings;
  for (const rd_kafka_ConfigResource_t* result : std::span{results, count}) {
    if (const auto error = rd_kafka_ConfigResource_error(result); error != RD_KAFKA_RESP_ERR_NO_ERROR)
      throw QueryError{rd_kafka_err2str(error)};
    std::size_t size = 0;
    const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(result, &size);
    for (const rd_kafka_ConfigEntry_t* entry : std::span{entries, size}) {
      if (const char* value = rd_kafka_ConfigEntry_value(entry))
        settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return settings;
}

PartitionOwners read_partition_owners(rd_kafka_t& client, const std::string& group,
                                      const std::string& topic) {
  const Event reply = call_with_one(client, rd_kafka_DescribeConsumerGroups, group.c_str());
  std::size_t count = 0;
  const auto** groups = rd_kafka_DescribeConsumerGroups_result_groups(reply.get(), &count);
  if (count == 0) return {};
  if (const rd_kafka_error_t* error = rd_kafka_ConsumerGroupDescription_error(*groups);
      error != nullptr && rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
    throw QueryError{"cannot describe the group " + group + ": " + rd_kafka_error_string(error)};
  PartitionOwners owners{rd_kafka_ConsumerGroupDescription_state(*groups) ==
                         RD_KAFKA_CONSUMER_GROUP_STATE_STABLE};
  for (std::size_t i = 0; i < rd_kafka_ConsumerGroupDescription_member_count(*groups); ++i) {
    const auto* member = rd_kafka_ConsumerGroupDescription_member(*groups, i);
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

void create_topic(rd_kafka_t& client, const std::string& topic, std::int32_t partitions,
                  std::int32_t replicas, const Properties& settings) {
  const NewTopic new_topic{rd_kafka_NewTopic_new(topic.c_str(), partitions, replicas, nullptr, 0)};
  if (!new_topic) throw QueryError{"it would have too many partitions"};
  for (const auto& [name, value] : settings)
    rd_kafka_NewTopic_set_config(new_topic.get(), name.c_str(), value.c_str());
  const Event reply = call_with_one(client, rd_kafka_CreateTopics, new_topic.get());
  std::size_t count = 0;
  const auto** results =
      rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(reply.get()), &count);
  for (const rd_kafka_topic_result_t* result : std::span{results, count}) {
    const rd_kafka_resp_err_t error = rd_kafka_topic_result_error(result);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
      const char* reason = rd_kafka_topic_result_error_string(result);
      throw QueryError{reason != nullptr ? reason : rd_kafka_err2str(error)};
    }
  }
}

}  // namespace tarry::kafka
