#include "engine/kafka/preflight.hpp"

#include <algorithm>
#include <cstdlib>

#include "engine/base/target.hpp"
#include "engine/kafka/admin.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

constexpr int timeout_ms = query_timeout.count();

// The store's size limit leaves room for what Tarry adds to a record, and for a record that the source holds
// with better compression than the store's.
constexpr std::int64_t min_store_message_bytes = std::int64_t{16} << 20U;
// Small segments keep a restore short: it reads every record that is not yet compacted, and Kafka compacts
// only closed segments.
constexpr const char* store_segment_bytes = "67108864";

std::int64_t number_setting(Properties& settings, const std::string& name) {
  return std::strtoll(settings[name].c_str(), nullptr, 10);
}

std::int64_t store_message_bytes(Properties source) {
  return std::clamp<std::int64_t>(2 * number_setting(source, "max.message.bytes"), min_store_message_bytes,
                                  INT32_MAX);
}

void check_store(const Route& route, Properties settings, std::int64_t message_bytes) {
  if (const std::int64_t limit = number_setting(settings, "max.message.bytes");
      limit > 0 && limit < message_bytes) {
    log::warn(
        "{}: its store {} should have max.message.bytes={}, since a record that it refuses stops all commits",
        route.name, route.store, message_bytes);
  }
  const bool keeps_all =
      number_setting(settings, "retention.ms") < 0 && number_setting(settings, "retention.bytes") < 0;
  if (settings["cleanup.policy"].find("delete") != std::string::npos && !keeps_all) {
    throw ConfigError{fmt::format(
        "the route \"{}\" would lose records: its store {} must have cleanup.policy=compact, and has {}",
        route.name, route.store, settings["cleanup.policy"])};
  }
}

void check_source(const Route& route, Properties settings) {
  const std::string& policy = settings["cleanup.policy"];
  const std::chrono::milliseconds retention{number_setting(settings, "retention.ms")};
  const auto delay = std::chrono::ceil<std::chrono::milliseconds>(route.delay);
  if (policy.find("delete") != std::string::npos && retention.count() >= 0 && retention <= delay) {
    throw ConfigError{fmt::format(
        "the route \"{}\" would lose records: {} keeps them for {} ms (retention.ms), and the delay is {} ms",
        route.name, route.from, retention.count(), delay.count())};
  }
  if (policy.find("compact") != std::string::npos) {
    log::warn("{}: {} is compacted, so a record that waits may be replaced by a later one of its key",
              route.name, route.from);
  }
  if (policy.find("delete") != std::string::npos && settings["retention.bytes"] != "-1") {
    log::warn("{}: {} has retention.bytes, which may delete records before they are due", route.name,
              route.from);
  }
}

}  // namespace

Preflight::Preflight(const Config& config)
    : config_{&config},
      client_{make_client(RD_KAFKA_CONSUMER, admin_conf(config.kafka))},
      errors_{rd_kafka_queue_get_main(client_.get())} {}

bool Preflight::try_connect() {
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
    for (const Route& route : config_->routes) check_route(route);
  } catch (const QueryError& error) {
    log::warn("{}", error.what());
  }
}

void Preflight::check_route(const Route& route) {
  if (target_of(route) != Target::amqp && route.amqp != Amqp{})
    log::warn("{}: `amqp` is ignored, since the target is not amqp:// or amqps://", route.name);
  if (target_of(route) != Target::http && route.http != Http{})
    log::warn("{}: `http` is ignored, since the target is not http:// or https://", route.name);
  const auto auto_create = config_->kafka.find("allow.auto.create.topics");
  const bool auto_created = auto_create != config_->kafka.end() && auto_create->second == "true";
  for (const std::string& topic : topics_of(route)) {
    if (topic_exists(route, topic) == false && !auto_created)
      throw ConfigError{fmt::format(R"(the topic "{}" of the route "{}" does not exist)", topic, route.name)};
  }
  if (route.delay > Duration::zero()) check_source(route, topic_settings(route.from));
  if (route.store.empty()) return;
  if (topic_exists(route, route.store) == true) {
    check_store(route, topic_settings(route.store), store_message_bytes(topic_settings(route.from)));
  } else {
    log::info("{}: its store {} has yet to be created", route.name, route.store);
  }
}

bool Preflight::create_stores() {
  try {
    for (const Route& route : config_->routes) {
      if (!route.store.empty() && topic_exists(route, route.store) == false) create_store(route);
    }
    return true;
  } catch (const QueryError& error) {
    log::warn("{}", error.what());
    return false;
  }
}

void Preflight::create_store(const Route& route) {
  const std::int32_t partitions = count_partitions(*client_, route.from);
  const Client group_client =
      make_client(RD_KAFKA_CONSUMER, offset_query_conf(route, config_->kafka, "read_uncommitted"));
  const bool has_used_store =
      std::ranges::any_of(read_commits(*group_client, *all_partitions(route.from, partitions)),
                          [](const auto& commit) { return commit && commit->store_partition; });
  // Look again, because another instance may have created the store and committed since the first look.
  if (has_used_store && topic_exists(route, route.store) == false) {
    throw ConfigError{fmt::format(
        "the group {} has put schedules into a store, but the topic {} does not exist. Restore it or correct "
        "`store`. To go on without those schedules, create it by hand",
        route.group, route.store)};
  }
  const std::string max_message_bytes = std::to_string(store_message_bytes(topic_settings(route.from)));
  try {
    create_topic(*client_, route.store, partitions,
                 {{"cleanup.policy", "compact"},
                  {"max.message.bytes", max_message_bytes},
                  {"segment.bytes", store_segment_bytes}});
    log::info("{}: created its store {}", route.name, route.store);
  } catch (const QueryError& error) {
    throw ConfigError{fmt::format(
        "cannot create the store of the route \"{}\" ({}). To do it by hand: kafka-topics.sh "
        "--bootstrap-server BROKER --create --topic {} "
        "--partitions {} --config cleanup.policy=compact --config max.message.bytes={} --config "
        "segment.bytes={}",
        route.name, error.what(), route.store, partitions, max_message_bytes, store_segment_bytes)};
  }
}

std::optional<bool> Preflight::topic_exists(const Route& route, const std::string& topic) {
  const Topic handle{rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)};
  const rd_kafka_metadata_t* raw = nullptr;
  const auto failure = rd_kafka_metadata(client_.get(), 0, handle.get(), &raw, timeout_ms);
  const Metadata metadata{raw};
  if (!metadata || metadata->topic_cnt != 1) {
    throw QueryError{fmt::format("the topics were not checked: {}", rd_kafka_err2str(failure))};
  }
  const rd_kafka_resp_err_t error = metadata->topics->err;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR || error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
    return error == RD_KAFKA_RESP_ERR_NO_ERROR;
  log::warn("{}: {} was not checked: {}", route.name, topic, rd_kafka_err2str(error));
  return std::nullopt;
}

Properties Preflight::topic_settings(const std::string& topic) {
  try {
    if (can_read_settings_) return read_topic_settings(*client_, topic);
  } catch (const NoAnswerError& error) {
    can_read_settings_ = false;
    log::warn("retention was not checked: {}", error.what());
  } catch (const QueryError& error) {
    log::warn("the retention of {} was not checked: {}", topic, error.what());
  }
  return {};
}

}  // namespace tarry::kafka
