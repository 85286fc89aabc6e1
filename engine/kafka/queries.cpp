#include "engine/kafka/queries.hpp"

#include <fmt/core.h>

#include <array>

#include "engine/formats/commit_metadata.hpp"

namespace tarry::kafka {
namespace {

int in_ms(Duration timeout) {
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count());
}

void check_query(rd_kafka_resp_err_t error, const std::string& what) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw QueryError{fmt::format("cannot {} yet: {}", what, rd_kafka_err2str(error))};
}

/// The result has one topic, with at least one partition. If it is null, `error` says why.
Metadata try_describe_topic(rd_kafka_t& client, const std::string& topic, rd_kafka_resp_err_t& error,
                            Duration timeout = query_timeout) {
  const Topic handle{rd_kafka_topic_new(&client, topic.c_str(), nullptr)};
  const rd_kafka_metadata_t* raw = nullptr;
  error = rd_kafka_metadata(&client, 0, handle.get(), &raw, in_ms(timeout));
  Metadata metadata{raw};
  if (!metadata || metadata->topic_cnt != 1) return nullptr;
  error = metadata->topics->err;
  return metadata->topics->partition_cnt > 0 ? std::move(metadata) : nullptr;
}

Metadata describe_topic(rd_kafka_t& client, const std::string& topic) {
  rd_kafka_resp_err_t error{};
  if (Metadata metadata = try_describe_topic(client, topic, error)) return metadata;
  throw QueryError{fmt::format("cannot count the partitions of {} yet: {}", topic, rd_kafka_err2str(error))};
}

}  // namespace

void await_brokers(rd_kafka_t& client, const std::string& topic) {
  const Topic handle{rd_kafka_topic_new(&client, topic.c_str(), nullptr)};
  // Ask twice, because the first answer may come over a bootstrap connection, which is then closed.
  for (int answers = 0; answers < 2; ++answers) {
    const rd_kafka_metadata_t* raw = nullptr;
    rd_kafka_metadata(&client, 0, handle.get(), &raw, 500);
    if (!Metadata{raw}) return;
  }
}

std::int32_t count_partitions(rd_kafka_t& client, const std::string& topic) {
  return describe_topic(client, topic)->topics->partition_cnt;
}

TopicPresence presence_of(rd_kafka_t& client, const std::string& topic) {
  rd_kafka_resp_err_t error{};
  if (try_describe_topic(client, topic, error)) return TopicPresence::exists;
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return TopicPresence::missing;
  if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) return TopicPresence::hidden;
  throw QueryError{fmt::format("cannot tell yet whether {} exists: {}", topic, rd_kafka_err2str(error))};
}

bool has_controller(rd_kafka_t& client, const std::string& topic) {
  const std::vector<std::int32_t> brokers = read_broker_ids(client, topic);
  return std::ranges::count(brokers, rd_kafka_controllerid(&client, 0)) > 0;
}

std::vector<std::int32_t> read_broker_ids(rd_kafka_t& client, const std::string& topic) {
  const Metadata metadata = describe_topic(client, topic);
  std::vector<std::int32_t> ids;
  for (const auto& broker : std::span{metadata->brokers, static_cast<std::size_t>(metadata->broker_cnt)})
    ids.push_back(broker.id);
  return ids;
}

std::vector<std::int32_t> read_leaders(rd_kafka_t& client, const std::string& topic) {
  const Metadata metadata = describe_topic(client, topic);
  std::vector<std::int32_t> leaders(static_cast<std::size_t>(metadata->topics->partition_cnt), -1);
  for (const auto& partition : std::span{metadata->topics->partitions, leaders.size()})
    leaders.at(static_cast<std::size_t>(partition.id)) = partition.leader;
  return leaders;
}

std::int32_t count_replicas(rd_kafka_t& client, const std::string& topic) {
  return describe_topic(client, topic)->topics->partitions->replica_cnt;
}

std::map<PartitionId, Offset> read_offsets_at(rd_kafka_t& client, rd_kafka_topic_partition_list_t& list,
                                              std::int64_t time, Duration timeout) {
  for (auto& element : elements(list)) element.offset = time;
  const std::string topic = elements(list).front().topic;
  rd_kafka_resp_err_t error = first_error(rd_kafka_offsets_for_times(&client, &list, in_ms(timeout)), &list);
  std::map<PartitionId, Offset> offsets;
  for (const auto& element : elements(list)) {
    if (element.offset >= 0) offsets[PartitionId{element.partition}] = {element.offset};
  }
  // A real time may have no record after it, but every partition has a beginning and an end.
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR && time < 0 && offsets.size() < elements(list).size())
    error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
  // librdkafka takes a missing leader or partition from its cache, and would not ask again before the next
  // query.
  if (error == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE || error == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION) {
    rd_kafka_resp_err_t ignored{};
    try_describe_topic(client, topic, ignored, timeout);
  }
  check_query(error, "list the offsets of " + topic);
  return offsets;
}

Offset position_of(rd_kafka_t& consumer, const std::string& topic, std::int32_t partition) {
  const PartitionList list = list_of(topic, std::array{PartitionId{partition}});
  rd_kafka_position(&consumer, list.get());
  return {elements(*list).front().offset};
}

std::vector<std::optional<Checkpoint>> read_commits(rd_kafka_t& consumer,
                                                    rd_kafka_topic_partition_list_t& list, Duration timeout) {
  check_query(first_error(rd_kafka_committed(&consumer, &list, in_ms(timeout)), &list),
              "read the committed offsets");
  std::vector<std::optional<Checkpoint>> commits;
  for (const auto& element : elements(list)) {
    const std::string_view metadata{static_cast<const char*>(element.metadata), element.metadata_size};
    commits.emplace_back();
    if (element.offset >= 0) commits.back() = formats::decode_checkpoint({element.offset}, metadata);
  }
  return commits;
}

void refresh_subscription(rd_kafka_t& consumer) {
  // librdkafka compares the subscription only with metadata for all topics.
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(&consumer, 1, nullptr, &raw, query_timeout_ms);
  const Metadata metadata{raw};
}

}  // namespace tarry::kafka
