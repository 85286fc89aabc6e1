#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sim/base/time.hpp"
#include "sim/protocol/messages/common.hpp"

// The cluster's conformance suite shows that the simulated cluster behaves like Kafka.
//
// Each test sends requests to a TestCluster, and states the answers that Apache Kafka gives. If
// TARRY_LIVE_BROKERS is set, the tests run on those real brokers, which shows that the stated answers are
// right. Otherwise they run on the simulated cluster, which must give the same.
namespace tarry::sim {

/// A connection to one broker, simulated or real.
class BrokerConnection {
 public:
  virtual ~BrokerConnection() = default;
  virtual void send(const std::string& bytes) = 0;
  /// Waits for the next frame, and returns it without its length. Empty if the broker closes the connection.
  virtual std::string receive() = 0;
  [[nodiscard]] virtual bool has_response() = 0;
};

/// A cluster of three brokers, which create topics on first use.
class TestCluster {
 public:
  virtual ~TestCluster() = default;
  virtual std::unique_ptr<BrokerConnection> connect(protocol::BrokerId broker) = 0;
  /// A real broker always fails over, except for the topics that have no other replica.
  virtual void stop(protocol::BrokerId broker, bool failover) = 0;
  virtual void start(protocol::BrokerId broker) = 0;
};

using ClusterTest = std::function<void(TestCluster&)>;

/// Whether the suite runs on real brokers.
bool is_live();
void on_live_cluster(const ClusterTest& test);
/// Calls `test` inside a new simulation, whose clock starts at the real time. No other thread may be running.
void on_simulated_cluster(const ClusterTest& test);

inline void on_cluster(const ClusterTest& test) {
  is_live() ? on_live_cluster(test) : on_simulated_cluster(test);
}

}  // namespace tarry::sim
