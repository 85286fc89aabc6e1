#include "sim/recorder/target_reader.hpp"

#include <utility>

#include "engine/kafka/message.hpp"
#include "engine/kafka/properties.hpp"
#include "engine/kafka/queries.hpp"
#include "sim/client/message.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"
#include "sim/workload/schedules.hpp"

namespace tarry::sim {
namespace {

kafka::Client make_reader(const Route& route, const Properties& properties) {
  kafka::Conf conf = kafka::offset_query_conf(route, properties, "read_committed");
  kafka::set_properties(*conf, {{"group.id", route.group + ".observer"},
                                {"enable.partition.eof", "true"},
                                {"fetch.wait.max.ms", "100"}});
  return kafka::make_client(RD_KAFKA_CONSUMER, std::move(conf));
}

std::vector<std::string> outputs_of(const Route& route) {
  std::vector<std::string> topics = route_topics(route);
  topics.erase(topics.begin());
  if (!route.store.empty()) topics.push_back(route.store);
  return topics;
}

}  // namespace

TargetReader::TargetReader(const Scenario& scenario, const Route& route, HistoryWriter& history_writer)
    : route_{route},
      history_writer_{&history_writer},
      reader_{make_reader(route, scenario.config.kafka)},
      asker_{kafka::make_client(RD_KAFKA_CONSUMER,
                                kafka::offset_query_conf(route, scenario.config.kafka, "read_uncommitted"))} {
  follow_growth();
  thread_ = std::jthread{std::bind_front(&TargetReader::read, this)};
}

void TargetReader::follow_growth() {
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

void TargetReader::read(const std::stop_token& stop) {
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

void TargetReader::note_delivery(const std::string& topic, const rd_kafka_message_t& message) {
  const Record record = client::to_record(message);
  const Instant appended =
      record.timestamp.value_or(WallTime{}).time_since_epoch() - history_writer_->wall_at_start();
  const bool dead = topic == route_.dead_letter;
  last_arrival_ = history_writer_->now();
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
  history_writer_->write(std::move(line));
}

bool TargetReader::poll_commits() {
  follow_growth();
  const std::int32_t count = kafka::count_partitions(*asker_, route_.from);
  const auto ends = kafka::read_end_offsets(*asker_, *kafka::all_partitions(route_.from, count));
  const auto commits = kafka::read_commits(*asker_, *kafka::all_partitions(route_.from, count));
  bool all = true;
  for (std::size_t index = 0; index < commits.size(); ++index) {
    const std::int64_t offset = commits[index].value_or(Checkpoint{}).offset.value;
    all = all && offset >= ends.at(static_cast<PartitionId>(index)).value;
    if (std::exchange(committed_[index], offset) == offset) continue;
    history_writer_->write(
        props::Committed{history_writer_->now(), route_.name, static_cast<std::int32_t>(index), offset});
  }
  if (route_.store.empty() || !all) return all;
  const bool caught_up = has_caught_up();
  const std::lock_guard lock{mutex_};
  return caught_up && stored_.empty();
}

bool TargetReader::has_caught_up() {
  follow_growth();
  for (const auto& [topic, count] : assigned_) {
    const auto ends = kafka::read_end_offsets(*asker_, *kafka::all_partitions(topic, count));
    const std::lock_guard lock{mutex_};
    for (const auto& [partition, end] : ends) {
      if (positions_[{topic, static_cast<std::int32_t>(partition)}] < end.value) return false;
    }
  }
  return true;
}

}  // namespace tarry::sim
