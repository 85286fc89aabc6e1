#include "sim/cluster/conformance/test_members.hpp"

namespace tarry::sim {

using namespace protocol;

namespace {

Error when_not_busy(const std::function<Error()>& request) {
  Error error{};
  await("the last transaction to end", [&] {
    error = request();
    // A new broker also needs a moment to get producer ids.
    return error != Error::concurrent_transactions && error != Error::coordinator_load_in_progress;
  });
  return error;
}

}  // namespace

void ClassicMember::begin_join() {
  const auto request = [this] {
    return JoinGroup{client->name, session_timeout, rebalance_timeout, member,
                     instance,     "conformance",   {{"range"}}};
  };
  if (member.empty() && !instance)
    member = client->ask(client->group_coordinator(), request(), JoinGroup::api.max).member;
  pending_join = std::make_shared<Pending<JoinGroup>>(client->begin(client->group_coordinator(), request()));
}

JoinGroup::Response ClassicMember::end_join() {
  JoinGroup::Response response = std::exchange(pending_join, {})->get();
  if (response.error != Error::none) return response;
  generation = response.generation;
  member = response.member;
  return response;
}

SyncGroup::Response ClassicMember::sync(const std::vector<std::string>& members) {
  SyncGroup request{.group = client->name,
                    .generation = generation,
                    .member = member,
                    .instance = instance,
                    .protocol_type = "conformance",
                    .protocol = "range"};
  for (const std::string& id : members) request.assignments.push_back({id, {id}});
  return client->ask(client->group_coordinator(), request);
}

void ClassicMember::join_alone() {
  begin_join();
  end_join();
  sync({member});
}

Error ClassicMember::heartbeat() {
  return client->ask(client->group_coordinator(), Heartbeat{client->name, generation, member, instance})
      .error;
}

Error ClassicMember::leave() {
  const auto response =
      client->ask(client->group_coordinator(), LeaveGroup{client->name, {{member, instance}}});
  return response.members.empty() ? response.error : response.members.front().error;
}

Error ConsumerMember::heartbeat() {
  ConsumerGroupHeartbeat request{client->name, member, generation, instance};
  auto& topics = request.owned.emplace();
  if (generation == ConsumerGroupHeartbeat::joining) {
    request.rebalance_timeout = Milliseconds{60'000};
    request.topics = {{client->name}};
  } else if (!owned.empty()) {
    topics.push_back({"", {owned.begin(), owned.end()}, client->topic_id()});
  }
  const auto response = client->ask(client->group_coordinator(), request);
  if (response.error != Error::none) return response.error;
  generation = response.epoch;
  if (!response.assignment) return Error::none;
  owned.clear();
  for (const auto& topic : response.assignment->topics) {
    if (topic.id == client->topic_id()) owned.insert(topic.partitions.begin(), topic.partitions.end());
  }
  return Error::none;
}

Error ConsumerMember::leave(std::int32_t epoch) {
  return client
      ->ask(client->group_coordinator(), ConsumerGroupHeartbeat{client->name, member, epoch, instance})
      .error;
}

void reconcile(const std::vector<ConsumerMember*>& members, std::size_t partitions) {
  TestClient& client = *members.front()->client;
  await("the group to be stable", [&] {
    std::size_t owned = 0;
    for (ConsumerMember* member : members) {
      if (member->heartbeat() != Error::none) throw HarnessError{"a member's heartbeat was refused"};
      owned += member->owned.size();
    }
    return owned == partitions &&
           client.ask(client.group_coordinator(), ConsumerGroupDescribe{{client.name}}).groups.at(0).state ==
               "Stable";
  });
}

Error TransactionalProducer::init(bool keeps_id, Milliseconds timeout) {
  return when_not_busy([&] {
    const auto response =
        client->ask(client->transaction_coordinator(),
                    InitProducerId{client->name, timeout, keeps_id ? producer : ProducerId{}});
    if (response.error != Error::none) return response.error;
    if (std::exchange(producer, response.producer) != response.producer) sequences.clear();
    return Error::none;
  });
}

Error TransactionalProducer::add_partition(std::int32_t partition) {
  return when_not_busy([&] {
    const AddPartitionsToTxn request{client->name, producer, {{client->name, {partition}}}};
    return client->ask(client->transaction_coordinator(), request).topics.at(0).partitions.at(0).error;
  });
}

Produce::Result TransactionalProducer::write(std::int32_t partition, std::int64_t timestamp) {
  Produce::Result result = client->produce({.producer = producer,
                                            .sequence = sequences[partition],
                                            .transactional = true,
                                            .timestamp = timestamp,
                                            .partition = partition});
  if (result.error == Error::none) ++sequences[partition];
  return result;
}

Error TransactionalProducer::add_offsets() {
  return when_not_busy([&] {
    return client
        ->ask(client->transaction_coordinator(), AddOffsetsToTxn{client->name, producer, client->name})
        .error;
  });
}

Error TransactionalProducer::commit_offset(const Committer& committer, std::int64_t offset,
                                           std::int32_t partition) {
  const TxnOffsetCommit request{
      client->name, client->name, producer, committer, {{client->name, {{partition, offset, ""}}}}};
  return client->ask(client->group_coordinator(), request).topics.at(0).partitions.at(0).error;
}

Error TransactionalProducer::end(bool commit) {
  const auto ask = [&] {
    return client->ask(client->transaction_coordinator(), EndTxn{client->name, producer, commit}).error;
  };
  const Error error = when_not_busy(ask);
  return error == Error::none ? when_not_busy(ask) : error;
}

}  // namespace tarry::sim
