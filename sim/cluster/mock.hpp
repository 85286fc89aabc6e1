#pragma once

#include <string>
#include <vector>

#include "sim/cluster/cluster_state.hpp"
#include "sim/runtime/socket.hpp"

struct rd_kafka_mock_cluster_s;

namespace tarry::sim {

/// librdkafka's own mock cluster, running in the process of the fiber that makes it. Like everything in a
/// simulated process, it ends with the simulation and is never shut down. Failures throw HarnessError.
class Mock {
 public:
  explicit Mock(int brokers);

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
