#include "engine/kafka/topic_id.hpp"

#include <algorithm>
#include <span>

#include "engine/kafka/admin.hpp"
#include "engine/kafka/handles.hpp"
#include "engine/kafka/newer_api.hpp"

namespace tarry::kafka {
namespace {

// All zeros, which is also what a broker without topic ids answers.
constexpr const char* no_id = "AAAAAAAAAAAAAAAAAAAAAA";

struct DescribeTopicsApi {
  void* (*make_topics)(const char**, std::size_t) =
      find_function<void*(const char**, std::size_t)>("rd_kafka_TopicCollection_of_topic_names");
  void (*destroy_topics)(void*) = find_function<void(void*)>("rd_kafka_TopicCollection_destroy");
  using Describe = void(rd_kafka_t*, const void*, const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*);
  Describe* describe = find_function<Describe>("rd_kafka_DescribeTopics");
  using Descriptions = const void**(const rd_kafka_event_t*, std::size_t*);
  Descriptions* descriptions = find_function<Descriptions>("rd_kafka_DescribeTopics_result_topics");
  using Partitions = const void**(const void*, std::size_t*);
  Partitions* partitions = find_function<Partitions>("rd_kafka_TopicDescription_partitions");
  const char* (*name)(const void*) =
      find_function<const char*(const void*)>("rd_kafka_TopicDescription_name");
  const rd_kafka_error_t* (*error)(const void*) =
      find_function<const rd_kafka_error_t*(const void*)>("rd_kafka_TopicDescription_error");
  const void* (*id)(const void*) =
      find_function<const void*(const void*)>("rd_kafka_TopicDescription_topic_id");
  const char* (*id_as_text)(const void*) = find_function<const char*(const void*)>("rd_kafka_Uuid_base64str");
  using AskForOperations = rd_kafka_error_t*(const rd_kafka_AdminOptions_t*, int);
  AskForOperations* ask_for_operations =
      find_function<AskForOperations>("rd_kafka_AdminOptions_set_include_authorized_operations");
  using Operations = const rd_kafka_AclOperation_t*(const void*, std::size_t*);
  Operations* operations = find_function<Operations>("rd_kafka_TopicDescription_authorized_operations");
};

const DescribeTopicsApi& describe_topics_api() {
  static const DescribeTopicsApi api;
  return api;
}

/// Calls `visit` with each topic's description.
void describe_topics(rd_kafka_t& client, const std::vector<std::string>& topics, bool with_operations,
                     const std::function<void(const void* topic)>& visit) {
  const DescribeTopicsApi& api = describe_topics_api();
  std::vector<const char*> names;
  names.reserve(topics.size());
  for (const std::string& topic : topics) names.push_back(topic.c_str());
  const std::unique_ptr<void, void (*)(void*)> collection{api.make_topics(names.data(), names.size()),
                                                          api.destroy_topics};
  const Event reply =
      call_admin_api(client, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* replies) {
        if (with_operations) Error{api.ask_for_operations(options, 1)}.reset();
        api.describe(&client, collection.get(), options, replies);
      });
  std::size_t count = 0;
  const void** descriptions = api.descriptions(reply.get(), &count);
  std::ranges::for_each(std::span{descriptions, count}, visit);
}

TopicIdentities read_without_ids(rd_kafka_t& client, const std::vector<std::string>& topics) {
  TopicIdentities ids;
  for (const std::string& topic : topics)
    ids[topic] = {no_id, static_cast<std::size_t>(count_partitions(client, topic))};
  return ids;
}

}  // namespace

std::optional<TopicTag> TopicIdentity::tag() const {
  if (id.empty() || id == no_id) return std::nullopt;
  return static_cast<TopicTag>(tag_of(id));
}

TopicIdentities read_topic_ids(rd_kafka_t& client, const std::vector<std::string>& topics) {
  const DescribeTopicsApi& api = describe_topics_api();
  if (api.describe == nullptr) return read_without_ids(client, topics);
  TopicIdentities ids;
  describe_topics(client, topics, /*with_operations=*/false, [&](const void* topic) {
    const rd_kafka_resp_err_t error = rd_kafka_error_code(api.error(topic));
    if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) ids[api.name(topic)] = {};
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return;
    TopicIdentity& identity = ids[api.name(topic)] = {api.id_as_text(api.id(topic))};
    api.partitions(topic, &identity.partitions);
  });
  return ids;
}

TopicIdentities try_read_topic_ids(rd_kafka_t& client, const std::vector<std::string>& topics) {
  try {
    return read_topic_ids(client, topics);
  } catch (const QueryError&) {
    return {};
  }
}

bool is_denied(rd_kafka_t& client, const std::string& topic, rd_kafka_AclOperation_t operation) {
  const DescribeTopicsApi& api = describe_topics_api();
  if (api.describe == nullptr) return false;
  bool denied = false;
  describe_topics(client, {topic}, /*with_operations=*/true, [&](const void* description) {
    std::size_t count = 0;
    const rd_kafka_AclOperation_t* allowed = api.operations(description, &count);
    denied = rd_kafka_error_code(api.error(description)) == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
             (count > 0 && std::ranges::count(std::span{allowed, count}, operation) == 0);
  });
  return denied;
}

std::optional<TopicTag> read_topic_tag(rd_kafka_t& client, const std::string& topic) {
  const TopicIdentity identity = read_topic_ids(client, {topic})[topic];
  if (identity.id.empty()) throw QueryError{"cannot read the id of the topic " + topic + " yet"};
  return identity.tag();
}

}  // namespace tarry::kafka
