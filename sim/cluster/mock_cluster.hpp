#pragma once

#include <string>
#include <vector>

#include "sim/cluster/cluster_state.hpp"
#include "sim/runtime/socket.hpp"

struct rd_kafka_mock_cluster_s;

namespace tarry::sim {

/// Starts and configures librdkafka's built-in mock cluster, and holds it to the protocol versions that the
/// simulator can read.
///
/// Construct it on a fiber. The mock's threads run in that fiber's process. The mock is never shut down: like
/// everything in a simulated process, it is abandoned when the simulation ends. A call that fails throws
/// HarnessError.
class MockCluster {
 public:
  explicit MockCluster(int brokers);

  [[nodiscard]] const std::string& bootstrap_servers() const { return bootstrap_servers_; }
  [[nodiscard]] Port port(BrokerId broker) const { return ports_.at(static_cast<std::size_t>(broker) - 1); }

  void create_topic(const std::string& name, std::int32_t partitions);
  void set_leader(const std::string& topic, std::int32_t partition, BrokerId broker);
  void set_coordinator(const std::string& group, BrokerId broker);

 private:
  rd_kafka_mock_cluster_s* cluster_;
  std::string bootstrap_servers_;
  std::vector<Port> ports_;
};

}  // namespace tarry::sim
