#include "engine/kafka/start/earlier_forwarding.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "engine/base/target.hpp"
#include "engine/base/text.hpp"
#include "engine/formats/store_record.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/partition_list.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/kafka/start/read_records.hpp"

namespace tarry::kafka {
namespace {

constexpr std::int64_t newest_offsets_read = 16;  // Of each partition. Some may be transaction markers.

/// Identifies a record of the source. The timestamp tells it from one in an earlier topic of the same name.
struct SourceRecord {
  PartitionId partition;
  Offset offset;
  Timestamp timestamp;
};

std::optional<SourceRecord> origin_of_delivery(const Record& record, const std::string& source) {
  const std::string id = last_header(record, "tarry-source").value_or("");
  if (!id.starts_with(source + '/')) return std::nullopt;
  const std::string_view position = std::string_view{id}.substr(source.size() + 1);
  const std::size_t slash = position.find('/');
  const auto partition = parse_number<std::int32_t>(position.substr(0, slash));
  const auto offset = parse_number<std::int64_t>(position.substr(slash + 1));
  const auto timestamp = parse_number<std::int64_t>(last_header(record, "tarry-timestamp").value_or("-1"));
  if (!partition || !offset || !timestamp) return std::nullopt;
  return SourceRecord{PartitionId{*partition}, {*offset}, Timestamp{Timestamp::duration{*timestamp}}};
}

std::optional<SourceRecord> origin_of_store_record(const Record& record) {
  try {
    const std::optional<formats::StoreKey> key = formats::decode_store_key(record.key.value_or(""));
    if (!key) return std::nullopt;
    return SourceRecord{key->partition, key->schedule_key.offset, key->schedule_key.timestamp};
  } catch (const formats::StoreError&) {
    return std::nullopt;  // The restore reports it.
  }
}

/// `topic_client` and `topic_properties` are for the cluster that has `topic`.
bool holds_records_of_source(rd_kafka_t& client, const Route& route, const Config& config,
                             const std::string& topic, rd_kafka_t& topic_client,
                             const Properties& topic_properties) {
  Ranges newest = read_log_ranges(topic_client, topic);
  for (auto& [id, range] : newest) range.begin = std::max(range.begin, range.end + -newest_offsets_read);
  std::map<PartitionId, SourceRecord> origins;  // The latest from each partition of the source.
  read_records(route, topic_properties, topic, newest, [&](PartitionId, const Record& record) {
    const auto origin =
        topic == route.store ? origin_of_store_record(record) : origin_of_delivery(record, route.from);
    if (!origin) return;
    SourceRecord& latest = origins.try_emplace(origin->partition, *origin).first->second;
    if (origin->timestamp > latest.timestamp) latest = *origin;
  });
  if (origins.empty()) return false;

  Ranges wanted;
  for (const auto& [id, log] : read_log_ranges(client, route.from)) {
    const auto origin = origins.find(id);
    if (origin != origins.end() && log.begin <= origin->second.offset && origin->second.offset < log.end)
      wanted[id] = {origin->second.offset, origin->second.offset + 1};
  }
  bool found = false;
  read_records(route, config.kafka, route.from, wanted, [&](PartitionId id, const Record& record) {
    found =
        found || (record.offset == origins.at(id).offset && timestamp_of(record) == origins.at(id).timestamp);
  });
  return found;
}

/// The topics that the client may see.
std::set<std::string> list_topics(rd_kafka_t& client) {
  const rd_kafka_metadata_t* raw = nullptr;
  const auto error = rd_kafka_metadata(&client, 1, nullptr, &raw, query_timeout_ms);
  const Metadata metadata{raw};
  if (!metadata) throw QueryError{std::string{"cannot list the topics yet: "} + rd_kafka_err2str(error)};
  std::set<std::string> names;
  for (const auto& topic : std::span{metadata->topics, static_cast<std::size_t>(metadata->topic_cnt)})
    names.insert(topic.topic);
  return names;
}

}  // namespace

std::optional<std::string> find_forwarded_records(rd_kafka_t& client, const Route& route,
                                                  const Config& config) {
  std::vector<std::string> topics = topics_of(route);
  topics.front() = route.store;
  const std::set<std::string> existing = list_topics(client);
  // What another route has brought from the same source says nothing about this one.
  for (const Route& other : config.routes) {
    if (other.name == route.name || other.from != route.from) continue;
    for (const std::string& shared : topics_of(other)) std::erase(topics, shared);
  }
  for (const std::string& topic : topics) {
    if (existing.contains(topic) &&
        holds_records_of_source(client, route, config, topic, client, config.kafka))
      return topic;
  }
  const auto shares_target = [&](const Route& other) {
    return other.name != route.name && other.from == route.from && other.to == route.to;
  };
  if (!target_cluster(route) || std::ranges::any_of(config.routes, shares_target)) return std::nullopt;
  const Properties& properties = target_properties(route, config);
  const Client target_client = make_client(RD_KAFKA_CONSUMER, admin_conf(properties));
  const std::string topic = target_topic(route);
  await_brokers(*target_client, topic);
  if (topic_exists(*target_client, topic) &&
      holds_records_of_source(client, route, config, topic, *target_client, properties))
    return route.to;
  return std::nullopt;
}

std::optional<std::string> find_abandoned_store(rd_kafka_t& client, const Route& route,
                                                const Config& config) {
  constexpr std::string_view suffix = ".schedules";
  for (const std::string& topic : list_topics(client)) {
    if (!topic.ends_with(suffix) || std::ranges::count(config.routes, topic, &Route::store) > 0) continue;
    Route owner = route;
    owner.group = topic.substr(0, topic.size() - suffix.size());
    const Client reader = make_client(RD_KAFKA_CONSUMER, group_offsets_conf(owner, config.kafka));
    await_brokers(*reader, route.from);
    const PartitionList partitions = all_partitions(route.from, count_partitions(client, route.from));
    try {
      const auto uses_store = [](const auto& commit) { return commit && commit->store_partition; };
      if (std::ranges::any_of(read_commits(*reader, *partitions), uses_store) &&
          !read_log_ranges(client, topic).empty())
        return topic;
    } catch (const QueryError&) {
      continue;  // Most likely another team's group.
    }
  }
  return std::nullopt;
}

}  // namespace tarry::kafka
