// The requests that create, grow, delete and describe topics. Each takes effect at once.

#include <fmt/core.h>

#include <algorithm>

#include "sim/cluster/logs/requests.hpp"

namespace tarry::sim {
namespace {

using protocol::ConfigSource;
using protocol::CreatePartitions;
using protocol::CreateTopics;
using protocol::DescribeConfigs;

constexpr const char* too_many_partitions = "the simulated cluster would have too many partitions";

std::vector<CreateTopics::Config> all_settings(const TopicConfig& config) {
  std::vector<CreateTopics::Config> settings;
  for (const auto& [name, default_value] : default_topic_settings()) {
    const auto set = config.overrides.find(name);
    settings.push_back(set == config.overrides.end()
                           ? CreateTopics::Config{name, default_value, ConfigSource::default_value}
                           : CreateTopics::Config{name, set->second, ConfigSource::topic});
  }
  return settings;
}

/// Those that clients are known to ask a broker for.
std::vector<CreateTopics::Config> broker_settings(const Brokers& brokers) {
  const ClusterOptions& options = brokers.options();
  constexpr ConfigSource source = ConfigSource::static_broker;
  return {{"auto.create.topics.enable", options.auto_create_topics ? "true" : "false", source},
          {"default.replication.factor", std::to_string(brokers.all().size()), source},
          {"group.min.session.timeout.ms",
           std::to_string(options.min_session_timeout / std::chrono::milliseconds{1}), source},
          {"message.max.bytes", default_topic_settings().at("max.message.bytes")},
          {"min.insync.replicas", "1"},
          {"num.partitions", "1"},
          {"transaction.max.timeout.ms", "900000"}};
}

TopicConfig config_of(const CreateTopics::Topic& wanted) {
  TopicSettings settings;
  for (const auto& [name, value] : wanted.configs) {
    if (!value) throw InvalidConfig{"a topic's setting cannot be null"};
    settings[name] = *value;
  }
  return TopicConfig{std::move(settings)};
}

CreateTopics::Result create_topic(Logs& logs, const CreateTopics::Topic& wanted, bool validate_only) {
  const std::string& name = wanted.name;
  const auto brokers = static_cast<std::int16_t>(logs.brokers().all().size());
  const std::int32_t partitions = wanted.partitions != -1
                                      ? wanted.partitions
                                      : std::max(static_cast<std::int32_t>(wanted.assignments.size()), 1);
  if (!is_valid_topic_name(name)) return {name, Error::invalid_topic, "the name is not valid"};
  if (logs.find(name) != nullptr)
    return {name, Error::topic_already_exists, fmt::format("{} exists already", name)};
  try {
    TopicConfig config = config_of(wanted);
    if (wanted.replication_factor != -1 &&
        (wanted.replication_factor < 1 || wanted.replication_factor > brokers))
      return {name, Error::invalid_replication_factor,
              fmt::format("the replication factor must be from 1 to {}", brokers)};
    if (partitions < 1) return {name, Error::invalid_partitions, "a topic needs a partition"};
    if (logs.partition_count() + partitions > Logs::max_partitions)
      return {name, Error::policy_violation, too_many_partitions};
    CreateTopics::Result result{.name = name,
                                .partitions = partitions,
                                .replication_factor = brokers,
                                .configs = all_settings(config)};
    if (!validate_only) result.id = logs.create(name, partitions, std::move(config)).id;
    return result;
  } catch (const InvalidConfig& error) {
    return {name, Error::invalid_config, error.what()};
  }
}

CreatePartitions::Result grow_topic(Logs& logs, const CreatePartitions::Topic& wanted, bool validate_only) {
  LogTopic* topic = logs.find(wanted.name);
  if (topic == nullptr) return {wanted.name, Error::unknown_topic_or_partition};
  const std::int32_t current = topic->partition_count();
  if (wanted.partitions <= current)
    return {wanted.name, Error::invalid_partitions,
            fmt::format("the topic has {} partitions already", current)};
  if (logs.partition_count() + wanted.partitions - current > Logs::max_partitions)
    return {wanted.name, Error::policy_violation, too_many_partitions};
  if (!validate_only) logs.grow(*topic, wanted.partitions);
  return {wanted.name};
}

protocol::DeleteTopics::Result delete_topic(Logs& logs, const protocol::DeleteTopics::Topic& wanted) {
  const LogTopic* topic = wanted.name ? logs.find(*wanted.name) : logs.find(wanted.id);
  if (topic == nullptr)
    return {wanted.name, wanted.id,
            wanted.name ? Error::unknown_topic_or_partition : Error::unknown_topic_id};
  protocol::DeleteTopics::Result result{topic->name, topic->id};
  logs.remove(*topic);
  return result;
}

DescribeConfigs::Result describe(Logs& logs, const DescribeConfigs::Resource& asked) {
  const bool is_topic = asked.type == protocol::ResourceType::topic;
  if (!is_topic && asked.type != protocol::ResourceType::broker)
    return {asked.type, asked.name, Error::invalid_request};
  const LogTopic* topic = logs.find(asked.name);
  if (is_topic && topic == nullptr) return {asked.type, asked.name, Error::unknown_topic_or_partition};
  DescribeConfigs::Result result{asked.type, asked.name};
  for (const CreateTopics::Config& setting :
       is_topic ? all_settings(topic->config) : broker_settings(logs.brokers())) {
    if (!asked.keys || asked.keys->empty() || std::ranges::count(*asked.keys, setting.name) > 0)
      result.configs.push_back({setting});
  }
  return result;
}

}  // namespace

bool is_valid_topic_name(std::string_view name) {
  constexpr std::size_t max_length = 249;
  const auto is_legal = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  return !name.empty() && name.size() <= max_length && name != "." && name != ".." &&
         std::ranges::all_of(name, is_legal);
}

CreateTopics::Response create_topics(Logs& logs, const Caller& /*caller*/, const CreateTopics& request) {
  CreateTopics::Response response;
  for (const auto& wanted : request.topics)
    response.topics.push_back(create_topic(logs, wanted, request.validate_only));
  return response;
}

CreatePartitions::Response create_partitions(Logs& logs, const Caller& /*caller*/,
                                             const CreatePartitions& request) {
  CreatePartitions::Response response;
  for (const auto& wanted : request.topics)
    response.topics.push_back(grow_topic(logs, wanted, request.validate_only));
  return response;
}

protocol::DeleteTopics::Response delete_topics(Logs& logs, const Caller& /*caller*/,
                                               const protocol::DeleteTopics& request) {
  protocol::DeleteTopics::Response response;
  for (const std::string& name : request.names) response.topics.push_back(delete_topic(logs, {name}));
  for (const auto& wanted : request.topics) response.topics.push_back(delete_topic(logs, wanted));
  return response;
}

DescribeConfigs::Response describe_configs(Logs& logs, const Caller& /*caller*/,
                                           const DescribeConfigs& request) {
  DescribeConfigs::Response response;
  for (const auto& asked : request.resources) response.resources.push_back(describe(logs, asked));
  return response;
}

}  // namespace tarry::sim
