#include "sim/cluster/logs/logs.hpp"

#include <utility>

namespace tarry::sim {

Logs::Logs(Brokers& brokers) : brokers_{&brokers}, topic_ids_{Simulation::current().random("topic ids")} {
  for (const auto& [name, partitions, settings] : brokers.options().topics)
    create(name, partitions, TopicConfig{settings});
}

LogTopic* Logs::find(std::string_view name) {
  const auto found = topics_.find(name);
  return found == topics_.end() ? nullptr : &found->second;
}

LogTopic* Logs::find(protocol::Uuid id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

LogPartition* Logs::find(const TopicPartition& partition) {
  LogTopic* topic = find(partition.topic);
  return topic == nullptr ? nullptr : topic->find(partition.index);
}

Logs::Lookup Logs::at_leader(LogTopic* topic, std::int32_t index, BrokerId broker,
                             std::int32_t leader_epoch) {
  LogPartition* partition = topic == nullptr ? nullptr : topic->find(index);
  if (partition == nullptr) return {Error::unknown_topic_or_partition};
  const Leadership& leader = partition->leader;
  if (leader_epoch > leader.epoch()) return {Error::unknown_leader_epoch};
  if (leader_epoch >= 0 && leader_epoch < leader.epoch()) return {Error::fenced_leader_epoch};
  if (leader.broker() != broker) return {Error::not_leader_or_follower};
  return {Error::none, topic, partition};
}

LogTopic& Logs::create(const std::string& name, std::int32_t partitions, TopicConfig config) {
  const protocol::Uuid id{topic_ids_.next(), topic_ids_.next()};
  LogTopic& topic = topics_.try_emplace(name, LogTopic{name, id, std::move(config)}).first->second;
  by_id_[id] = &topic;
  grow(topic, partitions);
  brokers_->obstacles().topic_exists(name, true);
  return topic;
}

void Logs::grow(LogTopic& topic, std::int32_t partitions) {
  for (std::int32_t index = topic.partition_count(); index < partitions; ++index, ++partition_count_) {
    topic.partitions.push_back({Leadership{*brokers_, brokers_->place(topic.name, index)}});
    brokers_->obstacles().leader_is_up(topic.name, index, topic.partitions.back().leader.is_online());
  }
  ++topics_version_;
}

void Logs::remove(const LogTopic& topic) {
  for (std::int32_t index = 0; index < topic.partition_count(); ++index) {
    const TopicPartition place{topic.name, index};
    if (UnstableAppends& unstable = find(place)->unstable; !unstable.empty())
      unstable_when_deleted_.emplace(place, std::move(unstable));
  }
  brokers_->observer().topic_deleted(topic.name);
  brokers_->obstacles().topic_exists(topic.name, false);
  partition_count_ -= topic.partition_count();
  by_id_.erase(topic.id);
  topics_.erase(topics_.find(topic.name));
  ++topics_version_;
  wake_all_fetches();
}

void Logs::move_leaders() {
  for (auto& named : topics_) {
    for (std::int32_t index = 0; LogPartition & partition : named.second.partitions) {
      const auto report = [&](bool is_up) { brokers_->obstacles().leader_is_up(named.first, index, is_up); };
      if (partition.leader.update(*brokers_, report)) partition.log.begin_epoch(partition.leader.epoch());
      ++index;
    }
  }
  wake_all_fetches();
}

std::int64_t Logs::append(const LogTopic& topic, LogPartition& partition, std::string batch) {
  const std::int64_t offset = partition.log.end_offset();
  protocol::set_log_position(batch, offset, partition.leader.epoch());
  const protocol::BatchHeader header = protocol::Batch::decode(batch).header();
  const auto bytes = static_cast<std::int32_t>(batch.size());
  partition.log.append(header, bytes, store_.write(std::move(batch)), topic.config,
                       protocol::epoch_milliseconds(brokers_->wall_time()));
  wake_fetches(partition.leader.broker());
  return offset;
}

void Logs::on_commit_decided(const TopicPartition& place, std::int64_t producer) {
  for (auto [each, end] = unstable_when_deleted_.equal_range(place); each != end; ++each)
    each->second.on_commit_decided(producer, brokers_->observer());
  if (const LogPartition* partition = find(place))
    partition->unstable.on_commit_decided(producer, brokers_->observer());
}

bool Logs::write_marker(const TopicPartition& place, protocol::ProducerId producer, bool commit) {
  for (auto [each, end] = unstable_when_deleted_.equal_range(place); each != end; ++each)
    each->second.on_marker(producer.id, commit, INT64_MAX, brokers_->observer());
  LogPartition* partition = find(place);
  if (partition == nullptr) return true;
  if (!partition->leader.is_online()) return false;
  append(topics_.find(place.topic)->second, *partition,
         protocol::encode_marker(producer, commit, brokers_->wall_time()));
  partition->log.end_transaction(producer.id, commit);
  partition->producers[producer.id].raise_epoch(producer.epoch);
  partition->unstable.on_marker(producer.id, commit, partition->log.stable_offset(), brokers_->observer());
  return true;
}

void Logs::delete_before(LogTopic& topic, std::int32_t index, std::int64_t offset, Deletion::Cause cause) {
  PartitionLog& log = topic.partitions.at(static_cast<std::size_t>(index)).log;
  if (offset <= log.start_offset()) return;
  brokers_->observer().deleted({topic.name, index, log.start_offset(), offset, cause});
  log.delete_before(offset);
  wake_all_fetches();
}

PartitionLog::Entry Logs::rewrite(PartitionLog::Entry entry, std::string batch) {
  entry.bytes = static_cast<std::int32_t>(batch.size());
  entry.location = store_.write(std::move(batch));
  return entry;
}

std::vector<std::string> Logs::read(std::span<const PartitionLog::Entry> entries) {
  std::vector<BatchStore::Location> locations;
  std::ranges::transform(entries, std::back_inserter(locations), &PartitionLog::Entry::location);
  std::vector<std::string> batches = store_.read(locations);
  for (std::size_t i = 0; i < entries.size(); ++i)
    protocol::set_log_position(batches.at(i), entries[i].base_offset, entries[i].leader_epoch);
  return batches;
}

bool Logs::await_change(BrokerId broker, Instant deadline) {
  return Simulation::current().scheduler().wait(fetches_[broker], deadline);
}

void Logs::wake_fetches(BrokerId broker) { Simulation::current().scheduler().wake_all(fetches_[broker]); }

void Logs::wake_all_fetches() {
  for (const BrokerId broker : brokers_->all()) wake_fetches(broker);
}

}  // namespace tarry::sim
