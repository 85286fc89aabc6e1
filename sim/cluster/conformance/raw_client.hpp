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

/// Whether the condition comes to hold within 30 s.
inline bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 300; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
  }
  return false;
}

/// Speaks Kafka's protocol by hand about a site's topic and group, so that it can do what librdkafka would
/// not, and in a chosen order.
class RawClient {
 public:
  struct Batch {
    std::int32_t sequence = 0;
    protocol::ProducerId producer{42, 0};
    std::size_t bytes = 10;
    std::string transaction{};
  };

  RawClient(TestCluster& site, BrokerId broker) : site_{&site}, link_{site.connect(broker)} {}

  static RawClient at_leader(TestCluster& site);
  /// Of the group, or of that transaction.
  static RawClient at_coordinator(TestCluster& site, const std::string& transaction = "");

  std::vector<BrokerId> leaders();
  BrokerId coordinator(const std::string& transaction = "");

  void begin_produce(const Batch& batch);
  protocol::ProduceReply produce(const Batch& batch);
  void begin_fetch(std::chrono::milliseconds max_wait = {}, std::int32_t max_bytes = 1 << 20,
                   bool read_committed = false);
  protocol::FetchReply::Partition end_fetch() {
    return protocol::FetchReply::decode(receive()).partitions.at(0);
  }
  std::int64_t offset_at(std::int64_t epoch_ms);

  /// Returns once the coordinator has the request, having first got a member id if it issues them.
  void begin_join();
  protocol::Error end_join();
  std::string sync(const std::map<std::string, std::string>& assignments);
  void join_alone();
  void heartbeat() { ask(protocol::heartbeat_request(site_->group, generation, member)); }
  void commit(std::int64_t offset, const std::string& metadata = "");
  std::int64_t committed();

  [[nodiscard]] bool is_dropped() const { return link_->is_dropped(); }
  void send(const protocol::Request& request) { link_->send(request.encode()); }
  protocol::Reply receive() { return link_->receive().substr(sizeof(std::int32_t)); }
  protocol::Reply ask(const protocol::Request& request) {
    send(request);
    return receive();
  }
  protocol::Reply ask(protocol::Api api, protocol::Encoder body) {
    return ask(protocol::Request::make(api, body.finish()));
  }

  std::string member;
  std::string leader;
  std::int32_t generation = -1;

 private:
  protocol::Reply fetch_offset();

  TestCluster* site_;
  std::unique_ptr<Link> link_;
};

/// The whole batches in a Fetch's answer. Kafka may add a part of the next.
std::vector<protocol::Batch> batches_in(std::string_view bytes);

}  // namespace tarry::sim
