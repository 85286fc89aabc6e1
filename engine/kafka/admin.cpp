#include "engine/kafka/admin.hpp"

#include <span>

namespace tarry::kafka {
namespace {

using NewTopic = Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy>;
using Resource = Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>;

/// For the requests that take an array, here of one element.
Event call_with_one(rd_kafka_t& client, auto request, auto* argument) {
  return call_admin_api(client, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* replies) {
    request(&client, &argument, 1, options, replies);
  });
}

}  // namespace

AdminOptions admin_options(rd_kafka_t& client) {
  AdminOptions options{rd_kafka_AdminOptions_new(&client, RD_KAFKA_ADMIN_OP_ANY)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), query_timeout_ms, nullptr, 0);
  return options;
}

Event call_admin_api(rd_kafka_t& client, const AdminRequest& request) {
  const Queue replies{rd_kafka_queue_new(&client)};
  request(admin_options(client).get(), replies.get());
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
