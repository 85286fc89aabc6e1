#include "sim/cluster/conformance/test_client.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace tarry::sim {

using namespace protocol;
using namespace std::chrono_literals;

void await(const std::string& what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  for (Duration pause = 2ms; !condition(); pause = std::min<Duration>(2 * pause, 200ms)) {
    if (std::chrono::steady_clock::now() > deadline) throw HarnessError{"waited in vain for " + what};
    std::this_thread::sleep_for(pause);
  }
}

std::int64_t now_ms() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

std::vector<Batch> batches_in(const Fetch::Result& result) {
  constexpr std::size_t prefix = sizeof(std::int64_t) + sizeof(std::int32_t);
  std::vector<Batch> batches;
  for (std::string_view bytes = result.batches.bytes;
       bytes.size() > prefix &&
       bytes.size() >= prefix + Decoder{bytes.substr(sizeof(std::int64_t))}.read<std::uint32_t>();
       bytes.remove_prefix(batches.back().bytes.size())) {
    batches.push_back(Batch::decode(bytes));
  }
  return batches;
}

namespace {

std::string new_name() {
  static std::atomic<int> count = 0;
  return fmt::format("conformance-{}-{}-{}", getpid(), now_ms(), ++count);
}

}  // namespace

TestClient::TestClient(TestCluster& cluster) : name{new_name()}, cluster_{&cluster} {}

std::string TestClient::exchange(BrokerId broker, const std::string& frame) {
  std::unique_ptr<BrokerConnection>& connection = connections_[broker];
  if (!connection) connection = cluster_->connect(broker);
  connection->send(frame);
  return connection->receive();
}

void TestClient::forget_brokers() {
  connections_.clear();
  coordinators_.clear();
  topic_.partitions.clear();
}

void TestClient::stop(BrokerId broker, bool failover) {
  cluster_->stop(broker, failover);
  std::erase(up_, broker);
  forget_brokers();
}

void TestClient::start(BrokerId broker) {
  cluster_->start(broker);
  await("the broker to be back", [&] {
    return ask(any_broker(), Metadata{std::vector<Metadata::TopicName>{}}, 12).brokers.size() > up_.size();
  });
  up_.push_back(broker);
  forget_brokers();
}

Metadata::Topic TestClient::describe_topic(std::optional<BrokerId> broker) {
  const Metadata request{std::vector<Metadata::TopicName>{{name}}, /*allow_auto_create=*/false};
  Metadata::Topic topic = ask(broker.value_or(any_broker()), request, Metadata::api.max).topics.at(0);
  std::ranges::sort(topic.partitions, {}, &Metadata::Partition::index);
  return topic;
}

void TestClient::await_topic(std::size_t partitions) {
  for (const BrokerId broker : up_)
    await("metadata", [&] { return (topic_ = describe_topic(broker)).partitions.size() == partitions; });
  topic_.partitions.clear();
  for (std::int32_t index = 0; std::cmp_less(index, partitions); ++index) leader(index);
}

Error TestClient::create_topic(std::int32_t partitions, std::vector<ConfigValue> settings,
                               std::int16_t replicas) {
  const Error error =
      ask(any_broker(), CreateTopics{{{name, partitions, replicas, std::move(settings)}}}).topics.at(0).error;
  if (error == Error::none) await_topic(static_cast<std::size_t>(partitions));
  return error;
}

Error TestClient::grow_topic(std::int32_t partitions) {
  const Error error = ask(any_broker(), CreatePartitions{{{name, partitions}}}).topics.at(0).error;
  if (error == Error::none) await_topic(static_cast<std::size_t>(partitions));
  return error;
}

Error TestClient::delete_topic() {
  const Error error = ask(any_broker(), DeleteTopics{{name}, {{name}}}).topics.at(0).error;
  if (error == Error::none) await_topic(0);
  return error;
}

BrokerId TestClient::leader(std::int32_t partition) {
  const auto index = static_cast<std::size_t>(partition);
  if (index < topic_.partitions.size()) return topic_.partitions[index].leader;
  await("leaders", [&] {
    topic_ = describe_topic();
    return std::ranges::all_of(topic_.partitions, [&](const Metadata::Partition& each) {
      const ListOffsets probe{.topics = {{name, {{each.index}}}}};
      return std::ranges::count(up_, each.leader) > 0 &&
             ask(each.leader, probe, 1).topics.at(0).partitions.at(0).error == Error::none;
    });
  });
  return index < topic_.partitions.size() ? topic_.partitions[index].leader : any_broker();
}

// Kafka creates its internal topics when they are first needed, and then loads them.
BrokerId TestClient::find_coordinator(FindCoordinator::KeyType type,
                                      const std::function<Error(BrokerId)>& probe) {
  if (const auto known = coordinators_.find(type); known != coordinators_.end()) return known->second;
  BrokerId broker{};
  await("a coordinator", [&] {
    const Version version = std::max<Version>(choose_version(FindCoordinator::api), 1);
    broker = ask(any_broker(), FindCoordinator{type, {name}}, version).coordinators.at(0).broker.id;
    if (std::ranges::count(up_, broker) == 0) return false;
    const Error error = probe(broker);
    return error != Error::not_coordinator && error != Error::coordinator_load_in_progress &&
           error != Error::coordinator_not_available;
  });
  return coordinators_[type] = broker;
}

BrokerId TestClient::group_coordinator() {
  return find_coordinator(FindCoordinator::KeyType::group, [this](BrokerId broker) {
    return ask(broker, OffsetFetch{{{name}}}, 8).groups.at(0).error;
  });
}

BrokerId TestClient::transaction_coordinator() {
  return find_coordinator(FindCoordinator::KeyType::transaction, [this](BrokerId broker) {
    return ask(broker, EndTxn{name, {INT32_MAX, 0}}, 3).error;
  });
}

Produce TestClient::make_produce(const NewBatch& batch) const {
  std::vector<Record> records;
  for (const Bytes& key : batch.keys) {
    const std::chrono::milliseconds timestamp{batch.timestamp + std::ssize(records)};
    records.push_back(
        {.timestamp = WallTime{timestamp}, .key = key, .value = std::string(batch.value_bytes, 'x')});
  }
  const BatchHeader header{.attributes = batch.transactional ? transactional_flag : std::int16_t{0},
                           .producer = batch.producer,
                           .base_sequence = batch.producer.id >= 0 ? batch.sequence : -1};
  return {.transactional_id = batch.transactional ? NullableString{name} : std::nullopt,
          .topics = {{name, {{batch.partition, {encode_batch(header, records)}}}}}};
}

Produce::Result TestClient::produce(const NewBatch& batch) {
  return ask(leader(batch.partition), make_produce(batch)).topics.at(0).partitions.at(0);
}

Fetch TestClient::make_fetch(Fetch::Partition partition, IsolationLevel isolation) const {
  return {.isolation = isolation, .topics = {{name, {partition}, topic_.id}}};
}

Fetch::Result TestClient::fetch(Fetch::Partition partition, IsolationLevel isolation) {
  const BrokerId broker = leader(partition.index);
  return ask(broker, make_fetch(partition, isolation)).topics.at(0).partitions.at(0);
}

ListOffsets::Result TestClient::list_offset(ListOffsets::Partition partition, IsolationLevel isolation,
                                            std::optional<Version> version) {
  return ask(leader(partition.index), ListOffsets{isolation, {{name, {partition}}}}, version)
      .topics.at(0)
      .partitions.at(0);
}

Error TestClient::commit(const Committer& committer, std::int64_t offset, const std::string& metadata,
                         std::int32_t partition) {
  const OffsetCommit request{name, committer, {{name, {{partition, offset, metadata}}}}};
  return ask(group_coordinator(), request).topics.at(0).partitions.at(0).error;
}

OffsetFetch::Offset TestClient::committed(std::int32_t partition, bool require_stable) {
  const OffsetFetch request{{{name, ByTopic<std::int32_t>{{name, {partition}}}}}, require_stable};
  return ask(group_coordinator(), request).groups.at(0).topics.at(0).partitions.at(0);
}

DescribeGroups::Group TestClient::describe_group() {
  return ask(group_coordinator(), DescribeGroups{{name}}).groups.at(0);
}

}  // namespace tarry::sim
