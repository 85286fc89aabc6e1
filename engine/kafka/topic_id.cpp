#include "engine/kafka/topic_id.hpp"

#include <dlfcn.h>

#include <span>

#include "engine/kafka/admin.hpp"
#include "engine/kafka/handles.hpp"

namespace tarry::kafka {
namespace {

// All zeros, which is also what a broker without topic ids answers.
constexpr const char* no_id = "AAAAAAAAAAAAAAAAAAAAAA";

/// Tarry is compiled against an older librdkafka than it may run with, so it looks these functions up by
/// name.
template <typename Function>
Function* find(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));  // NOLINT(*-reinterpret-cast)
}

struct DescribeTopicsApi {
  void* (*make_topics)(const char**, std::size_t) =
      find<void*(const char**, std::size_t)>("rd_kafka_TopicCollection_of_topic_names");
  void (*destroy_topics)(void*) = find<void(void*)>("rd_kafka_TopicCollection_destroy");
  using Describe = void(rd_kafka_t*, const void*, const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*);
  Describe* describe = find<Describe>("rd_kafka_DescribeTopics");
  using Descriptions = const void**(const rd_kafka_event_t*, std::size_t*);
  Descriptions* descriptions = find<Descriptions>("rd_kafka_DescribeTopics_result_topics");
  using Partitions = const void**(const void*, std::size_t*);
  Partitions* partitions = find<Partitions>("rd_kafka_TopicDescription_partitions");
  const char* (*name)(const void*) = find<const char*(const void*)>("rd_kafka_TopicDescription_name");
  const rd_kafka_error_t* (*error)(const void*) =
      find<const rd_kafka_error_t*(const void*)>("rd_kafka_TopicDescription_error");
  const void* (*id)(const void*) = find<const void*(const void*)>("rd_kafka_TopicDescription_topic_id");
  const char* (*id_as_text)(const void*) = find<const char*(const void*)>("rd_kafka_Uuid_base64str");
};

std::map<std::string, TopicIdentity> read_without_ids(rd_kafka_t& client,
                                                      const std::vector<std::string>& topics) {
  std::map<std::string, TopicIdentity> ids;
  for (const std::string& topic : topics)
    ids[topic] = {no_id, static_cast<std::size_t>(count_partitions(client, topic))};
  return ids;
}

}  // namespace

std::optional<TopicTag> TopicIdentity::tag() const {
  if (id.empty() || id == no_id) return std::nullopt;
  return static_cast<TopicTag>(tag_of(id));
}

std::map<std::string, TopicIdentity> read_topic_ids(rd_kafka_t& client,
                                                    const std::vector<std::string>& topics) {
  static const DescribeTopicsApi api;
  if (api.describe == nullptr) return read_without_ids(client, topics);
  std::vector<const char*> names;
  names.reserve(topics.size());
  for (const std::string& topic : topics) names.push_back(topic.c_str());
  const std::unique_ptr<void, void (*)(void*)> collection{api.make_topics(names.data(), names.size()),
                                                          api.destroy_topics};
  const Event reply =
      call_admin_api(client, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* replies) {
        api.describe(&client, collection.get(), options, replies);
      });

  std::size_t count = 0;
  const void** descriptions = api.descriptions(reply.get(), &count);
  std::map<std::string, TopicIdentity> ids;
  for (const void* topic : std::span{descriptions, count}) {
    const rd_kafka_resp_err_t error = rd_kafka_error_code(api.error(topic));
    if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) ids[api.name(topic)] = {};
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) continue;
    TopicIdentity& identity = ids[api.name(topic)] = {api.id_as_text(api.id(topic))};
    api.partitions(topic, &identity.partitions);
  }
  return ids;
}

std::optional<TopicTag> read_topic_tag(rd_kafka_t& client, const std::string& topic) {
  const TopicIdentity identity = read_topic_ids(client, {topic})[topic];
  if (identity.id.empty()) throw QueryError{"cannot read the id of the topic " + topic + " yet"};
  return identity.tag();
}

}  // namespace tarry::kafka
