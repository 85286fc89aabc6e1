#include "sim/live/observer.hpp"

#include <utility>

#include "engine/core/target.hpp"
#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "sim/world/payload.hpp"
#include "sim/world/schedules.hpp"

namespace tarry::sim {
namespace {

kafka::Client make_reader(const Route& route, const Properties& properties) {
  kafka::Conf conf = kafka::observer_conf(route, properties, "read_committed");
  kafka::set_properties(*conf, {{"group.id", route.group + ".observer"},
                                {"enable.partition.eof", "true"},
                                {"fetch.wait.max.ms", "100"}});
  return kafka::make_client(RD_KAFKA_CONSUMER, std::move(conf));
}

std::vector<std::string> outputs_of(const Route& route) {
  std::vector<std::string> topics = topics_of(route);
  topics.erase(topics.begin());
  if (!route.store.empty()) topics.push_back(route.store);
  return topics;
}

}  // namespace

Observer::Observer(const Scenario& scenario, const Route& route, Chronicle& chronicle)
    : route_{route},
      chronicle_{&chronicle},
      reader_{make_reader(route, scenario.config.kafka)},
      asker_{kafka::make_client(RD_KAFKA_CONSUMER,
                                kafka::observer_conf(route, scenario.config.kafka, "read_uncommitted"))} {
  follow_growth();
  thread_ = std::jthread{std::bind_front(&Observer::read, this)};
}

void Observer::follow_growth() {
  for (const std::string& topic : outputs_of(route_)) {
    const std::int32_t count = kafka::count_partitions(*asker_, topic);
    if (count <= assigned_[topic]) continue;
    kafka::count_partitions(*reader_, topic);  // So that it knows of them too.
    const kafka::PartitionList added = kafka::make_partition_list();
    for (std::int32_t& next = assigned_[topic]; next < count; ++next) {
      rd_kafka_topic_partition_list_add(added.get(), topic.c_str(), next)->offset = 0;
    }
    kafka::Error{rd_kafka_incremental_assign(reader_.get(), added.get())}.reset();
  }
}

void Observer::read(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const kafka::Message message{rd_kafka_consumer_poll(reader_.get(), 100)};
    if (!message) continue;
    const bool at_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR && !at_end) continue;
    const std::string topic = rd_kafka_topic_name(message->rkt);
    if (!at_end && topic != route_.store) note_delivery(topic, *message);
    const std::lock_guard lock{mutex_};
    positions_[{topic, message->partition}] = message->offset + (at_end ? 0 : 1);
    if (at_end || topic != route_.store) continue;
    if (const std::string key{kafka::key_of(*message)}; message->payload == nullptr) {
      stored_.erase(key);
    } else {
      stored_.insert(key);
    }
  }
}

void Observer::note_delivery(const std::string& topic, const rd_kafka_message_t& message) {
  const core::Record record = kafka::to_record(message);
  const Instant appended =
      record.timestamp.value_or(core::WallTime{}).time_since_epoch() - chronicle_->wall_at_start();
  const bool dead = topic == route_.dead_letter;
  last_arrival_ = chronicle_->now();
  props::Delivered line{
      .t = route_.guarantee == Guarantee::exactly_once ? last_arrival_.load() : appended,
      .id = id_of(record),
      .route = route_.name,
      .partition = message.partition,
      .source = dead ? origin_of(record) : source_of(record),
      .dead_letter = dead,
      .appended = appended,
  };
  inspect(line, route_, record, topic);
  chronicle_->write(std::move(line));
}

bool Observer::note_commits() {
  follow_growth();
  const std::int32_t count = kafka::count_partitions(*asker_, route_.from);
  const auto ends = kafka::read_ends(*asker_, *kafka::all_partitions(route_.from, count));
  const auto commits = kafka::read_commits(*asker_, *kafka::all_partitions(route_.from, count));
  bool all = true;
  for (std::size_t index = 0; index < commits.size(); ++index) {
    const std::int64_t offset = commits[index].value_or(core::Checkpoint{}).offset.value;
    all = all && offset >= ends.at(static_cast<core::PartitionId>(index)).value;
    if (std::exchange(committed_[index], offset) == offset) continue;
    chronicle_->write(
        props::Committed{chronicle_->now(), route_.name, static_cast<std::int32_t>(index), offset});
  }
  if (route_.store.empty() || !all) return all;
  const bool caught_up = has_caught_up();
  const std::lock_guard lock{mutex_};
  return caught_up && stored_.empty();
}

bool Observer::has_caught_up() {
  follow_growth();
  for (const auto& [topic, count] : assigned_) {
    const auto ends = kafka::read_ends(*asker_, *kafka::all_partitions(topic, count));
    const std::lock_guard lock{mutex_};
    for (const auto& [partition, end] : ends) {
      if (positions_[{topic, static_cast<std::int32_t>(partition)}] < end.value) return false;
    }
  }
  return true;
}

}  // namespace tarry::sim
