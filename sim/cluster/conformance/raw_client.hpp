#pragma once

#include <map>
#include <string>
#include <thread>
#include <vector>

#include "sim/cluster/conformance/test_cluster.hpp"
#include "sim/protocol/fetch.hpp"
#include "sim/protocol/produce.hpp"
#include "sim/protocol/transaction.hpp"

namespace tarry::sim {

/// Tests the condition every 100 ms for up to 30 s, and returns whether it became true.
inline bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 300; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
  return false;
}

/// A Kafka client that sends single requests to one broker, about the test cluster's group and partition 0 of
/// its topic. Unlike librdkafka, it lets a test choose the order of requests and send wrong ones.
///
/// A `begin_` method sends a request without waiting for the reply, and the matching `end_` method reads the
/// reply. The other methods that send a request also wait for its reply, except `send`.
class RawClient {
 public:
  /// Describes a batch of one record, whose value has `bytes` bytes.
  struct Batch {
    std::int32_t sequence = 0;
    protocol::ProducerId producer{42, 0};
    std::size_t bytes = 10;
    std::string transactional_id{};
  };

  RawClient(TestCluster& cluster, BrokerId broker)
      : cluster_{&cluster}, connection_{cluster.connect(broker)} {}

  /// Connects to the leader of partition 0.
  static RawClient at_leader(TestCluster& cluster);
  /// Connects to the group's coordinator, or to the transaction coordinator if a transactional id is given.
  static RawClient at_coordinator(TestCluster& cluster, const std::string& transactional_id = "");

  /// The leader of each of the topic's partitions.
  std::vector<BrokerId> leaders();
  BrokerId coordinator(const std::string& transactional_id = "");

  void begin_produce(const Batch& batch);
  protocol::ProduceReply produce(const Batch& batch);
  /// Fetches from offset 0.
  void begin_fetch(std::chrono::milliseconds max_wait = {}, std::int32_t max_bytes = 1 << 20,
                   bool read_committed = false);
  protocol::FetchReply::Partition end_fetch() {
    return protocol::FetchReply::decode(receive()).partitions.at(0);
  }
  /// Asks ListOffsets for the first offset with a timestamp at or after `epoch_ms`.
  std::int64_t offset_at(std::int64_t epoch_ms);

  /// Returns once the coordinator has the JoinGroup. A new member first gets a member id, if the coordinator
  /// requires one.
  void begin_join();
  protocol::Error end_join();
  /// Sends the assignments, by member id, and returns this member's own. A follower sends none.
  std::string sync(const std::map<std::string, std::string>& assignments);
  /// Joins and syncs as the group's only member.
  void join_alone();
  void heartbeat() { ask(protocol::heartbeat_request(cluster_->group, generation, member)); }
  void commit(std::int64_t offset, const std::string& metadata = "");
  std::int64_t committed();

  [[nodiscard]] bool is_closed_by_broker() const { return connection_->is_closed_by_broker(); }
  void send(const protocol::Request& request) { connection_->send(request.encode()); }
  protocol::Reply receive() { return connection_->receive().substr(sizeof(std::int32_t)); }
  protocol::Reply ask(const protocol::Request& request) {
    send(request);
    return receive();
  }
  protocol::Reply ask(protocol::Api api, protocol::Encoder body) {
    return ask(protocol::Request::make(api, body.finish()));
  }

  // `end_join` sets these. A test may change them, to act as another member or an older generation.
  std::string member;
  std::string leader;
  std::int32_t generation = -1;

 private:
  protocol::Reply fetch_offset();

  TestCluster* cluster_;
  std::unique_ptr<BrokerConnection> connection_;
};

/// The whole batches in a Fetch reply. Kafka may end the reply with part of another batch, which is ignored.
std::vector<protocol::Batch> batches_in(std::string_view bytes);

}  // namespace tarry::sim
