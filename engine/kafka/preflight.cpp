#include "engine/kafka/preflight.hpp"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <map>
#include <span>

#include "engine/core/target.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"

namespace tarry::kafka {
namespace {

constexpr int timeout_ms = query_timeout.count();

using Resource = Handle<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>;
using AdminOptions = Handle<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy>;

Properties settings_of(const rd_kafka_ConfigResource_t& topic) {
  std::size_t count = 0;
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(&topic, &count);
  Properties settings;
  for (const rd_kafka_ConfigEntry_t* entry : std::span{entries, count}) {
    if (const char* value = rd_kafka_ConfigEntry_value(entry))
      settings[rd_kafka_ConfigEntry_name(entry)] = value;
  }
  return settings;
}

void check_source(const Route& route, Properties settings) {
  const std::string& policy = settings["cleanup.policy"];
  const std::chrono::milliseconds retention{std::strtoll(settings["retention.ms"].c_str(), nullptr, 10)};
  const auto delay = std::chrono::ceil<std::chrono::milliseconds>(route.delay);
  if (policy.find("delete") != std::string::npos && retention.count() >= 0 && retention <= delay) {
    throw ConfigError{fmt::format(
        "the route \"{}\" would lose records: {} keeps them for {} ms (retention.ms), and the delay is {} ms",
        route.name, route.from, retention.count(), delay.count())};
  }
  if (policy.find("compact") != std::string::npos) {
    spdlog::warn("{}: {} is compacted, so a record that waits may be replaced by a later one of its key",
                 route.name, route.from);
  }
  if (policy.find("delete") != std::string::npos && settings["retention.bytes"] != "-1") {
    spdlog::warn("{}: {} has retention.bytes, which may delete records before they are due", route.name,
                 route.from);
  }
}

}  // namespace

Preflight::Preflight(const Config& config)
    : config_{&config},
      client_{make_client(RD_KAFKA_CONSUMER, inspector_conf(config.kafka))},
      errors_{rd_kafka_queue_get_main(client_.get())} {}

bool Preflight::reach() {
  const rd_kafka_metadata_t* raw = nullptr;
  rd_kafka_metadata(client_.get(), 0, nullptr, &raw, 1000);
  const Metadata metadata{raw};
  while (const Event event{rd_kafka_queue_poll(errors_.get(), 0)}) {
    const auto error = rd_kafka_event_error(event.get());
    if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) last_error_ = rd_kafka_event_error_string(event.get());
  }
  return metadata != nullptr;
}

void Preflight::check() {
  try {
    for (const Route& route : config_->routes) {
      for (const std::string& topic : topics_of(route)) check_exists(route, topic);
    }
  } catch (const QueryError& error) {
    spdlog::warn("{}", error.what());
    return;
  }
  check_retention();
}

void Preflight::check_exists(const Route& route, const std::string& topic) {
  const Topic handle{rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)};
  const rd_kafka_metadata_t* raw = nullptr;
  const auto failure = rd_kafka_metadata(client_.get(), 0, handle.get(), &raw, timeout_ms);
  const Metadata metadata{raw};
  if (!metadata || metadata->topic_cnt != 1) {
    throw QueryError{fmt::format("the topics were not checked: {}", rd_kafka_err2str(failure))};
  }
  const rd_kafka_resp_err_t error = metadata->topics->err;
  const auto creates = config_->kafka.find("allow.auto.create.topics");
  const bool being_created = creates != config_->kafka.end() && creates->second == "true";
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART && !being_created) {
    throw ConfigError{fmt::format(R"(the topic "{}" of the route "{}" does not exist)", topic, route.name)};
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    spdlog::warn("{}: {} was not checked: {}", route.name, topic, rd_kafka_err2str(error));
}

void Preflight::check_retention() {
  std::map<std::string, Resource> sources;
  std::vector<rd_kafka_ConfigResource_t*> asked;
  for (const Route& route : config_->routes) {
    if (route.delay == Duration::zero() || sources.contains(route.from)) continue;
    asked.push_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, route.from.c_str()));
    sources[route.from].reset(asked.back());
  }
  if (asked.empty()) return;
  const Queue answers{rd_kafka_queue_new(client_.get())};
  const AdminOptions options{rd_kafka_AdminOptions_new(client_.get(), RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS)};
  rd_kafka_AdminOptions_set_request_timeout(options.get(), timeout_ms, nullptr, 0);
  rd_kafka_DescribeConfigs(client_.get(), asked.data(), asked.size(), options.get(), answers.get());
  const Event answer{rd_kafka_queue_poll(answers.get(), -1)};
  if (rd_kafka_event_error(answer.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    spdlog::warn("retention was not checked: {}", rd_kafka_event_error_string(answer.get()));
    return;
  }

  std::size_t count = 0;
  const auto** topics =
      rd_kafka_DescribeConfigs_result_resources(rd_kafka_event_DescribeConfigs_result(answer.get()), &count);
  for (const rd_kafka_ConfigResource_t* topic : std::span{topics, count}) {
    const std::string name = rd_kafka_ConfigResource_name(topic);
    if (const auto error = rd_kafka_ConfigResource_error(topic); error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      spdlog::warn("the retention of {} was not checked: {}", name, rd_kafka_err2str(error));
      continue;
    }
    for (const Route& route : config_->routes) {
      if (route.from == name) check_source(route, settings_of(*topic));
    }
  }
}

}  // namespace tarry::kafka
