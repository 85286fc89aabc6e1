#include "engine/kafka/start/preflight.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "engine/base/target.hpp"
#include "engine/kafka/admin.hpp"
#include "engine/kafka/client.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "engine/os/log.hpp"

namespace tarry::kafka {
namespace {

// The store's size limit leaves room for what Tarry adds to a record, and for a record that the source holds
// with better compression than the store's.
constexpr std::int64_t min_store_message_bytes = std::int64_t{16} << 20U;
// What the store adds to a record, with its share of a batch.
constexpr std::int64_t store_overhead_bytes = 1024;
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

void check_store(const Route& route, Properties settings, Properties source) {
  const bool keeps_all =
      number_setting(settings, "retention.ms") < 0 && number_setting(settings, "retention.bytes") < 0;
  if (settings["cleanup.policy"].find("delete") != std::string::npos && !keeps_all) {
    throw ConfigError{fmt::format(
        "the route \"{}\" would lose records: its store {} must have cleanup.policy=compact, and has {}",
        route.name, route.store, settings["cleanup.policy"])};
  }
  const std::int64_t needed =
      std::min<std::int64_t>(number_setting(source, "max.message.bytes") + store_overhead_bytes, INT32_MAX);
  if (const std::int64_t limit = number_setting(settings, "max.message.bytes"); limit > 0 && limit < needed) {
    throw ConfigError{
        fmt::format("the route \"{}\" would stop at a large record: its store {} has max.message.bytes={}, "
                    "and needs at least {} for what {} takes",
                    route.name, route.store, limit, needed, route.from)};
  }
}

/// The source's settings that can delete a record while the route still needs it, with what to do about each.
std::vector<std::string> lossy_settings(const Route& route, Properties settings) {
  std::vector<std::string> found;
  const std::string& policy = settings["cleanup.policy"];
  const bool waits_in_source = route.delay > Duration::zero();
  // The topics of etf1's scheduler are compacted by design: a later record of a key replaces the earlier.
  if (policy.find("compact") != std::string::npos &&
      (waits_in_source || route.schedule == Schedule::tarry || route.schedule == Schedule::spring))
    found.push_back(fmt::format("{} is compacted; set its cleanup.policy to delete", route.from));
  if (!waits_in_source || policy.find("delete") == std::string::npos) return found;

  if (number_setting(settings, "retention.bytes") >= 0 && !settings["retention.bytes"].empty())
    found.push_back(fmt::format("{} keeps only {} bytes; set its retention.bytes to -1", route.from,
                                settings["retention.bytes"]));
  const std::chrono::milliseconds retention{number_setting(settings, "retention.ms")};
  const auto needed = std::chrono::ceil<std::chrono::milliseconds>(route.delay + (route.delay / 10));
  if (retention.count() >= 0 && retention < needed) {
    found.push_back(fmt::format(
        "{} keeps them for {} ms; set its retention.ms to at least {}, which is 1.1 times the delay",
        route.from, retention.count(), needed.count()));
  }
  return found;
}

void check_source(const Route& route, Properties settings) {
  const std::vector<std::string> found = lossy_settings(route, std::move(settings));
  if (found.empty()) return;
  throw ConfigError{
      fmt::format("the route \"{}\" would lose records: {}. To accept that loss, set lossy_source = true",
                  route.name, fmt::join(found, ". "))};
}

Properties without_brokers(Properties properties) {
  properties.erase("metadata.broker.list");
  properties["bootstrap.servers"] = "";
  properties["log_level"] = "0";
  return properties;
}

/// librdkafka finds properties that contradict each other only when it makes a client.
void check_clients(const Route& route, const Properties& properties) {
  make_client(RD_KAFKA_CONSUMER, consumer_conf(route, properties, std::size_t{1} << 20U));
  if (has_kafka_target(route) || !route.dead_letter.empty())
    make_client(RD_KAFKA_PRODUCER, producer_conf(route.name, route.retry, properties));
  if (route.guarantee == Guarantee::exactly_once || !route.store.empty())
    make_client(RD_KAFKA_PRODUCER, transactional_conf(route, route.group, properties));
}

}  // namespace

Preflight::Preflight(const Config& config)
    : config_{&config},
      client_{make_client(RD_KAFKA_CONSUMER, admin_conf(config.kafka))},
      errors_{rd_kafka_queue_get_main(client_.get())} {}

void Preflight::check_properties() const {
  for (const Route& route : config_->routes) {
    check_clients(route, without_brokers(config_->kafka));
    if (target_cluster(route))
      make_client(RD_KAFKA_PRODUCER, producer_conf(route.name, route.retry,
                                                   without_brokers(target_properties(route, *config_))));
  }
}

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
    if (!auto_created && stays_missing(route, topic))
      throw ConfigError{fmt::format(R"(the topic "{}" of the route "{}" does not exist)", topic, route.name)};
  }
  if (!route.lossy_source && (route.delay > Duration::zero() || !route.store.empty()))
    check_source(route, topic_settings(route.from));
  if (route.store.empty()) return;
  if (topic_exists(route, route.store) == true) {
    check_store(route, topic_settings(route.store), topic_settings(route.from));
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
    create_topic(*client_, route.store, partitions, count_replicas(*client_, route.from),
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

// It takes a moment until every broker has heard of a new topic.
bool Preflight::stays_missing(const Route& route, const std::string& topic) {
  constexpr int looks = 10;
  for (int look = 1; topic_exists(route, topic) == false; ++look) {
    if (look == looks) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds{200});
  }
  return false;
}

std::optional<bool> Preflight::topic_exists(const Route& route, const std::string& topic) {
  const Topic handle{rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr)};
  const rd_kafka_metadata_t* raw = nullptr;
  const auto failure = rd_kafka_metadata(client_.get(), 0, handle.get(), &raw, query_timeout_ms);
  const Metadata metadata{raw};
  if (!metadata || metadata->topic_cnt != 1) {
    throw QueryError{fmt::format("the topics were not checked: {}", rd_kafka_err2str(failure))};
  }
  const rd_kafka_resp_err_t error = metadata->topics->err;
  if (metadata->topics->partition_cnt > 0)
    partition_counts_.try_emplace(topic, metadata->topics->partition_cnt);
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
