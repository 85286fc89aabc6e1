// How Groups commits and fetches offsets, in transactions and outside them.

#include "sim/cluster/groups/classic_group.hpp"
#include "sim/cluster/groups/consumer_group.hpp"
#include "sim/cluster/groups/groups.hpp"

namespace tarry::sim {
namespace {

using protocol::OffsetFetch;

constexpr protocol::Version first_version_for_kip_848 = 9;

protocol::ByTopic<std::int32_t> partitions_with_offsets(const GroupOffsets& offsets) {
  protocol::ByTopic<std::int32_t> topics;
  for (const auto& [partition, offset] : offsets.committed()) {
    if (topics.empty() || topics.back().name != partition.topic) topics.push_back({partition.topic});
    topics.back().partitions.push_back(partition.index);
  }
  return topics;
}

OffsetFetch::Result fetch(const Group& group, const Caller& caller, const OffsetFetch::Group& asked,
                          bool require_stable) {
  Error error = group.coordinator.check(caller.broker);
  const auto* consumers = group.as<ConsumerGroup>();
  if (error == Error::none && consumers != nullptr && (asked.member || asked.member_epoch >= 0))
    error = consumers->check_epoch(asked.member.value_or(""), asked.member_epoch);
  // Version 1 has a place for an error only beside each partition.
  if (error != Error::none && caller.version > 1) return {asked.name, {}, error};

  const GroupOffsets& offsets = group.offsets;
  const auto look_up = [&](const auto& topic, std::int32_t index) -> OffsetFetch::Offset {
    const TopicPartition partition{topic.name, index};
    if (error != Error::none) return {index, error};
    if (require_stable && offsets.is_pending(partition)) return {index, Error::unstable_offset_commit};
    const auto found = offsets.committed().find(partition);
    if (found == offsets.committed().end()) return {index};
    return {index, Error::none, found->second.offset, found->second.leader_epoch, found->second.metadata};
  };
  return {asked.name, answer_each(asked.topics ? *asked.topics : partitions_with_offsets(offsets), look_up)};
}

}  // namespace

Error Groups::create_for_commit(Group& group, const Commit& commit) {
  // A client that assigns partitions to itself uses a group only for its offsets.
  if (commit.committer->generation < 0) {
    group.members = std::make_unique<ClassicGroup>();
    return Error::none;
  }
  const bool is_new_version = !commit.in_transaction && commit.caller->version >= first_version_for_kip_848;
  return is_new_version ? Error::group_id_not_found : Error::illegal_generation;
}

template <protocol::Version FirstVersionWithEpoch>
protocol::ByTopic<protocol::PartitionError> Groups::apply(
    Group& group, Commit commit,
    const protocol::ByTopic<protocol::OffsetToCommit<FirstVersionWithEpoch>>& topics) {
  const ClientInfo& client = commit.caller->client;
  if (commit.error == Error::none && !group.members) commit.error = create_for_commit(group, commit);
  for (const auto& topic : topics) {
    for (const auto& wanted : topic.partitions) {
      const TopicPartition partition{topic.name, wanted.index};
      if (commit.error == Error::none && logs_->find(partition) != nullptr)
        commit.error = group.members->admit_commit(*commit.committer, partition, commit.in_transaction);
    }
  }

  bool is_refused = false;
  auto results = answer_each(topics, [&](const auto& topic, const auto& wanted) {
    const TopicPartition partition{topic.name, wanted.index};
    std::string metadata = wanted.metadata.value_or("");
    Error error = logs_->find(partition) == nullptr ? Error::unknown_topic_or_partition : commit.error;
    if (error == Error::none && metadata.size() > brokers_->options().max_commit_metadata)
      error = Error::offset_metadata_too_large;
    if (error == Error::none) {
      commit.store(partition, {wanted.offset, wanted.leader_epoch, std::move(metadata), client,
                               logs_->find(topic.name)->id, Brokers::now()});
    }
    is_refused = is_refused || error != Error::none;
    return protocol::PartitionError{wanted.index, error};
  });
  if (is_refused) brokers_->obstacles().commit_refused(*client.process, group.coordinator.key());
  if (!commit.in_transaction) group.reporter.answered(client, commit.error);
  return results;
}

void Groups::report(const std::string& name, const TopicPartition& partition,
                    const GroupOffsets::Offset& offset) const {
  brokers_->observer().committed(offset.committer, name,
                                 {partition.topic, partition.index, offset.offset, offset.metadata});
}

protocol::OffsetCommit::Response Groups::commit_offsets(const Caller& caller,
                                                        const protocol::OffsetCommit& request) {
  Group& found = group(request.group);
  Error error = found.coordinator.check(caller.broker);
  const auto* consumers = found.as<ConsumerGroup>();
  if (error == Error::none && consumers != nullptr && caller.version < first_version_for_kip_848 &&
      consumers->check_epoch(request.committer.member, 0) != Error::unknown_member_id) {
    error = Error::unsupported_version;
  }
  const auto store = [&](const TopicPartition& partition, GroupOffsets::Offset offset) {
    if (request.retention_ms >= 0)
      offset.expires_at = Brokers::now() + std::chrono::milliseconds{std::min<std::int64_t>(
                                               request.retention_ms, INT64_MAX / 4000)};
    report(request.group, partition, offset);
    found.offsets.commit(partition, std::move(offset));
  };
  return {
      apply(found, {&caller, &request.committer, /*in_transaction=*/false, error, store}, request.topics)};
}

protocol::TxnOffsetCommit::Response Groups::add_to_transaction(const Caller& caller,
                                                               const protocol::TxnOffsetCommit& request,
                                                               Error transaction_error) {
  Group& found = group(request.group);
  const Error error = found.coordinator.check(caller.broker);
  if (error == Error::not_coordinator && caller.client.instance() != 0)
    brokers_->obstacles().coordinator_moved(request.group);
  const auto store = [&](const TopicPartition& partition, GroupOffsets::Offset offset) {
    brokers_->obstacles().transaction_has_offsets(*caller.client.process, request.producer.id, request.group);
    found.offsets.add_to_transaction(request.producer.id, partition, std::move(offset));
  };
  return {apply(found,
                {&caller, &request.committer, /*in_transaction=*/true,
                 error != Error::none ? error : transaction_error, store},
                request.topics)};
}

void Groups::on_commit_decided(const std::string& name, std::int64_t producer) {
  for (const auto& [partition, offset] : group(name).offsets.pending_of(producer))
    report(name, partition, offset);
}

bool Groups::write_marker(const std::string& name, std::int64_t producer, bool commit) {
  Group& found = group(name);
  if (found.coordinator.broker() == protocol::no_broker) return false;
  found.offsets.end_transaction(producer, commit);
  return true;
}

OffsetFetch::Response Groups::fetch_offsets(const Caller& caller, const OffsetFetch& request) {
  OffsetFetch::Response response;
  for (const OffsetFetch::Group& asked : request.groups)
    response.groups.push_back(fetch(group(asked.name), caller, asked, request.require_stable));
  return response;
}

}  // namespace tarry::sim
