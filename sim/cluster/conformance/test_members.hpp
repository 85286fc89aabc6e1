#pragma once

#include <set>

#include "sim/cluster/conformance/test_client.hpp"

// Group members and a transactional producer, whose requests a test sends one by one through a TestClient. A
// test may change their fields, to act as another member or an older generation.
namespace tarry::sim {

struct ClassicMember : protocol::Committer {
  explicit ClassicMember(TestClient& test_client, protocol::NullableString instance_id = {})
      : Committer{.instance = std::move(instance_id)}, client{&test_client} {}

  [[nodiscard]] const Committer& committer() const { return *this; }
  /// Sends a JoinGroup. A new member that is not static first asks for its id.
  void begin_join();
  protocol::JoinGroup::Response end_join();
  /// The leader passes the ids of all members. Each is assigned its own id.
  protocol::SyncGroup::Response sync(const std::vector<std::string>& members = {});
  /// Joins and syncs as the group's only member.
  void join_alone();
  Error heartbeat();
  Error leave();

  TestClient* client;
  protocol::Milliseconds session_timeout{60'000};
  protocol::Milliseconds rebalance_timeout{60'000};
  std::shared_ptr<Pending<protocol::JoinGroup>> pending_join{};
};

/// A member under KIP-848, which subscribes to the client's topic and takes each assignment at once.
struct ConsumerMember : protocol::Committer {
  ConsumerMember(TestClient& test_client, std::string id, protocol::NullableString instance_id = {})
      : Committer{0, std::move(id), std::move(instance_id)}, client{&test_client} {}

  [[nodiscard]] const Committer& committer() const { return *this; }
  /// With an epoch of 0, this joins.
  Error heartbeat();
  Error leave(std::int32_t epoch = protocol::ConsumerGroupHeartbeat::leaving);

  TestClient* client;
  std::set<std::int32_t> owned{};
};

/// Has the members send heartbeats until their group is stable and they own this many partitions.
void reconcile(const std::vector<ConsumerMember*>& members, std::size_t partitions);

/// Like librdkafka, it repeats a request for as long as the coordinator is busy with the last transaction.
struct TransactionalProducer {
  explicit TransactionalProducer(TestClient& test_client) : client{&test_client} {}

  /// With `keeps_id`, it asks for its own next epoch.
  Error init(bool keeps_id = false, protocol::Milliseconds timeout = protocol::Milliseconds{600'000});
  Error add_partition(std::int32_t partition = 0);
  /// Writes one record, whether or not its partition was added.
  protocol::Produce::Result write(std::int32_t partition = 0, std::int64_t timestamp = now_ms());
  Error add_offsets();
  Error commit_offset(const protocol::Committer& committer, std::int64_t offset, std::int32_t partition = 0);
  /// It returns once the markers are written.
  Error end(bool commit);

  TestClient* client;
  protocol::ProducerId producer{};
  std::map<std::int32_t, std::int32_t> sequences{};  ///< The next, by partition.
};

}  // namespace tarry::sim
