#include "sim/recorder/target_reader.hpp"

#include <functional>
#include <utility>

#include "sim/client/consumer_conf.hpp"
#include "sim/client/message.hpp"
#include "sim/client/queries.hpp"
#include "sim/recorder/delivered_record.hpp"
#include "sim/scenario/route_targets.hpp"
#include "sim/workload/payload.hpp"

namespace tarry::sim {
namespace {

client::Client make_consumer(const Route& route, const Properties& properties, const Properties& overrides) {
  client::Conf conf = client::consumer_conf("tarry." + route.name, properties);
  client::set_properties(*conf, {{"enable.sparse.connections", "false"}});
  client::set_properties(*conf, overrides);
  return client::make_client(RD_KAFKA_CONSUMER, std::move(conf));
}

/// Every topic that the route writes to.
std::vector<std::string> outputs_of(const Route& route) {
  std::vector<std::string> topics = route_topics(route);
  topics.erase(topics.begin());  // The source.
  if (!route.store.empty()) topics.push_back(route.store);
  return topics;
}

}  // namespace

TargetReader::TargetReader(const Scenario& scenario, const Route& route, HistoryWriter& history_writer)
    : route_{route},
      history_writer_{&history_writer},
      consumer_{make_consumer(route, scenario.config.kafka,
                              {{"group.id", route.group + ".observer"},
                               {"enable.partition.eof", "true"},
                               {"fetch.wait.max.ms", "100"}})},
      query_client_{make_consumer(route, scenario.config.kafka,
                                  {{"group.id", route.group}, {"isolation.level", "read_uncommitted"}})} {
  assign_new_partitions();
  thread_ = std::jthread{std::bind_front(&TargetReader::read_until_stopped, this)};
}

void TargetReader::assign_new_partitions() {
  for (const std::string& topic : outputs_of(route_)) {
    const std::int32_t count = client::count_partitions(*query_client_, topic);
    if (count <= assigned_counts_[topic]) continue;
    client::count_partitions(*consumer_, topic);  // Refreshes the consumer's metadata.
    const client::PartitionList added = client::make_partition_list();
    for (std::int32_t& next = assigned_counts_[topic]; next < count; ++next) {
      rd_kafka_topic_partition_list_add(added.get(), topic.c_str(), next)->offset = 0;
    }
    client::Error{rd_kafka_incremental_assign(consumer_.get(), added.get())}.reset();
  }
}

void TargetReader::read_until_stopped(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const client::Message message{rd_kafka_consumer_poll(consumer_.get(), 100)};
    if (!message) continue;
    const bool at_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR && !at_end) continue;
    const std::string topic = rd_kafka_topic_name(message->rkt);
    if (!at_end && topic != route_.store) write_delivery(topic, *message);
    const std::lock_guard lock{mutex_};
    positions_[{topic, message->partition}] = message->offset + (at_end ? 0 : 1);
    if (at_end || topic != route_.store) continue;
    if (const std::string key = client::to_record(*message).key.value_or(""); message->payload == nullptr) {
      pending_store_keys_.erase(key);
    } else {
      pending_store_keys_.insert(key);
    }
  }
}

void TargetReader::write_delivery(const std::string& topic, const rd_kafka_message_t& message) {
  const Record record = client::to_record(message);
  const Instant appended =
      record.timestamp.value_or(WallTime{}).time_since_epoch() - history_writer_->wall_at_start();
  const bool is_dead_letter = topic == route_.dead_letter;
  last_arrival_ = history_writer_->now();
  props::Delivered event{
      .t = route_.guarantee == Guarantee::exactly_once ? last_arrival_.load() : appended,
      .id = id_of(record),
      .route = route_.name,
      .partition = message.partition,
      .source = claimed_source(record, is_dead_letter),
      .dead_letter = is_dead_letter,
      .appended = appended,
  };
  inspect_delivery(event, route_, record, topic);
  history_writer_->write(std::move(event));
}

// A transaction is open if a partition's last stable offset is below its end. Nothing shows whose it is.
void TargetReader::poll_transactions() {
  const Instant asked = history_writer_->now();
  for (const auto& [topic, count] : assigned_counts_) {
    const auto ends = client::read_end_offsets(*query_client_, topic, count);
    const auto stable_offsets = client::read_end_offsets(*consumer_, topic, count);
    for (std::int32_t partition = 0; partition < count; ++partition) {
      const std::int64_t stable = stable_offsets[static_cast<std::size_t>(partition)];
      const auto open = open_transactions_.find({topic, partition});
      if (open != open_transactions_.end() && open->second.first != stable) {
        history_writer_->write(props::TransactionOpen{
            open->second.second, history_writer_->now(), 0, {{topic, partition}}, route_.name});
        open_transactions_.erase(open);
      }
      if (stable < ends[static_cast<std::size_t>(partition)])
        open_transactions_.try_emplace({topic, partition}, stable, polled_at_);
    }
  }
  polled_at_ = asked;
}

bool TargetReader::poll_commits() {
  assign_new_partitions();
  if (route_.guarantee == Guarantee::exactly_once || !route_.store.empty()) poll_transactions();
  const std::int32_t count = client::count_partitions(*query_client_, route_.from);
  const auto ends = client::read_end_offsets(*query_client_, route_.from, count);
  const auto commits = client::read_committed_offsets(*query_client_, route_.from, count);
  bool all_committed = true;
  for (std::size_t index = 0; index < commits.size(); ++index) {
    const std::int64_t offset = commits[index];
    all_committed = all_committed && offset >= ends[index];
    if (std::exchange(committed_[index], offset) == offset) continue;
    history_writer_->write(
        props::Committed{history_writer_->now(), route_.name, static_cast<std::int32_t>(index), offset});
  }
  if (route_.store.empty() || !all_committed) return all_committed;
  const bool caught_up = has_caught_up();
  const std::lock_guard lock{mutex_};
  return caught_up && pending_store_keys_.empty();
}

bool TargetReader::has_caught_up() {
  assign_new_partitions();
  for (const auto& [topic, count] : assigned_counts_) {
    const auto ends = client::read_end_offsets(*query_client_, topic, count);
    const std::lock_guard lock{mutex_};
    for (std::int32_t partition = 0; partition < count; ++partition) {
      if (positions_[{topic, partition}] < ends[static_cast<std::size_t>(partition)]) return false;
    }
  }
  return true;
}

}  // namespace tarry::sim
