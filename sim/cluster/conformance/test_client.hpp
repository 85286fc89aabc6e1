#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/cluster/conformance/test_cluster.hpp"
#include "sim/protocol/batch.hpp"
#include "sim/protocol/frame.hpp"
#include "sim/protocol/messages/all.hpp"

namespace tarry::sim {

using protocol::BrokerId;
using protocol::Error;

/// Tests the condition until it is true. Throws HarnessError, which says `what` was awaited, after a minute.
void await(const std::string& what, const std::function<bool()>& condition);
/// The wall clock, in epoch milliseconds.
std::int64_t now_ms();
/// The whole batches in a Fetch's result. Kafka may end that with part of another batch, which is ignored.
std::vector<protocol::Batch> batches_in(const protocol::Fetch::Result& result);

/// A request that has been sent on a connection of its own, and whose answer may take a while.
template <typename Request>
struct Pending {
  std::unique_ptr<BrokerConnection> connection;
  protocol::Version version;

  [[nodiscard]] bool is_answered() const { return connection->has_response(); }
  [[nodiscard]] auto get() const {
    return protocol::decode_response<Request>(connection->receive(), version);
  }
};

/// A Kafka client that sends single requests. Unlike librdkafka, it lets a test choose their order and send
/// wrong ones. It has one name that is new to the cluster, for its topic, its group and its transactional id.
class TestClient {
 public:
  /// A batch to produce. Each record's value has `value_bytes` bytes.
  struct NewBatch {
    std::vector<Bytes> keys{"k"};
    protocol::ProducerId producer{};
    std::int32_t sequence = 0;
    bool transactional = false;
    std::size_t value_bytes = 10;
    std::int64_t timestamp = now_ms();  ///< Of the first record. Each further one is a millisecond later.
    std::int32_t partition = 0;
  };

  explicit TestClient(TestCluster& cluster);

  /// Chooses the version of each request. By default it is the newest that the simulator has.
  std::function<protocol::Version(const protocol::Api&)> choose_version = [](const protocol::Api& api) {
    return api.max;
  };
  const std::string name;

  template <typename Request>
  Pending<Request> begin(BrokerId broker, Request request, std::optional<protocol::Version> version = {}) {
    Pending<Request> pending{cluster_->connect(broker), version ? *version : choose_version(Request::api)};
    pending.connection->send(protocol::encode_request(std::move(request), pending.version, "conformance"));
    return pending;
  }

  template <typename Request>
  typename Request::Response ask(BrokerId broker, Request request,
                                 std::optional<protocol::Version> version = {}) {
    if (!version) version = choose_version(Request::api);
    return protocol::decode_response<Request>(
        exchange(broker, protocol::encode_request(std::move(request), *version, "conformance")), *version);
  }

  /// These two also forget what the client knew of leaders and coordinators.
  void stop(BrokerId broker, bool failover = true);
  void start(BrokerId broker);
  [[nodiscard]] BrokerId any_broker() const { return up_.front(); }

  /// Each of these three waits until all brokers act on the change, and returns the error if there is one.
  Error create_topic(std::int32_t partitions = 1, std::vector<protocol::ConfigValue> settings = {},
                     std::int16_t replicas = -1);
  Error grow_topic(std::int32_t partitions);
  Error delete_topic();
  protocol::Metadata::Topic describe_topic(std::optional<BrokerId> broker = {});
  [[nodiscard]] protocol::Uuid topic_id() const { return topic_.id; }

  /// These wait until there is one that is ready.
  BrokerId leader(std::int32_t partition = 0);
  BrokerId group_coordinator();
  BrokerId transaction_coordinator();

  [[nodiscard]] protocol::Produce make_produce(const NewBatch& batch) const;
  protocol::Produce::Result produce(const NewBatch& batch);
  [[nodiscard]] protocol::Fetch make_fetch(protocol::Fetch::Partition partition,
                                           protocol::IsolationLevel isolation = {}) const;
  protocol::Fetch::Result fetch(protocol::Fetch::Partition partition = {},
                                protocol::IsolationLevel isolation = {});
  protocol::ListOffsets::Result list_offset(protocol::ListOffsets::Partition partition,
                                            protocol::IsolationLevel isolation = {},
                                            std::optional<protocol::Version> version = {});

  Error commit(const protocol::Committer& committer, std::int64_t offset, const std::string& metadata = "",
               std::int32_t partition = 0);
  protocol::OffsetFetch::Offset committed(std::int32_t partition = 0, bool require_stable = false);
  protocol::DescribeGroups::Group describe_group();

 private:
  std::string exchange(BrokerId broker, const std::string& frame);
  void await_topic(std::size_t partitions);
  BrokerId find_coordinator(protocol::FindCoordinator::KeyType type,
                            const std::function<Error(BrokerId)>& probe);
  void forget_brokers();

  TestCluster* cluster_;
  std::vector<BrokerId> up_{BrokerId{1}, BrokerId{2}, BrokerId{3}};
  std::map<BrokerId, std::unique_ptr<BrokerConnection>> connections_;
  protocol::Metadata::Topic topic_;
  std::map<protocol::FindCoordinator::KeyType, BrokerId> coordinators_;
};

}  // namespace tarry::sim
