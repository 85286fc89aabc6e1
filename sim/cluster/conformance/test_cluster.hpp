#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <type_traits>

#include "sim/cluster/features/features.hpp"

// The framework of the cluster's conformance suite, which shows that the simulated cluster behaves like
// Kafka.
//
// Each test has an experiment: a function that sends requests to a TestCluster and returns what it saw. The
// test states the result that Apache Kafka gives. If TARRY_LIVE_BROKERS is set, the experiment runs on those
// real brokers, which shows that the stated result is right. Otherwise it runs on the simulated cluster,
// which must give the same result. Most tests then run it again without one broker feature, and require a
// different result, which shows that the feature is needed.
namespace tarry::sim {

/// A connection to one broker, simulated or real.
class BrokerConnection {
 public:
  virtual ~BrokerConnection() = default;
  virtual void send(const std::string& frame) = 0;
  /// Waits for the next frame, and returns it without its length.
  virtual std::string receive() = 0;
  [[nodiscard]] virtual bool has_reply() = 0;
  /// Only a simulated connection can tell. A real one always returns false.
  [[nodiscard]] virtual bool is_closed_by_broker() { return false; }
};

/// The cluster under test, simulated or real. It has three brokers, a consumer group, and a new topic of one
/// partition that can grow to three.
class TestCluster {
 public:
  virtual ~TestCluster() = default;
  virtual std::unique_ptr<BrokerConnection> connect(BrokerId broker) = 0;
  virtual void grow(std::int32_t partitions) = 0;
  virtual void stop(BrokerId broker) = 0;
  virtual void start(BrokerId broker) = 0;
  /// Sleeps long enough for a request that was just sent to reach its broker.
  virtual void wait_for_delivery() = 0;

  std::string topic = "t";
  std::string group = "g";
};

/// Whether the suite runs on real brokers.
bool is_live();
/// Calls `body` with the real brokers, and a new topic and group on them.
void with_live_cluster(const std::function<void(TestCluster&)>& body);
/// Calls `body` inside a new simulation, with a cluster that lacks the features in `without`.
void with_simulated_cluster(std::set<BrokerFeature> without, const std::function<void(TestCluster&)>& body);

/// Runs the experiment on the cluster under test: real Kafka, or the simulated cluster with all its features.
template <typename Experiment>
auto observe(Experiment experiment) {
  std::invoke_result_t<Experiment, TestCluster&> result{};
  const auto body = [&](TestCluster& cluster) { result = experiment(cluster); };
  is_live() ? with_live_cluster(body) : with_simulated_cluster({}, body);
  return result;
}

/// Runs the experiment on a simulated cluster that lacks one feature.
template <typename Experiment>
auto observe_without(BrokerFeature feature, Experiment experiment) {
  std::invoke_result_t<Experiment, TestCluster&> result{};
  with_simulated_cluster({feature}, [&](TestCluster& cluster) { result = experiment(cluster); });
  return result;
}

/// Expects the cluster under test to give `kafka_result`, and a simulated cluster without `feature` not to.
template <typename Experiment>
void expect_like_kafka(BrokerFeature feature, Experiment experiment,
                       const std::invoke_result_t<Experiment, TestCluster&>& kafka_result) {
  EXPECT_EQ(observe(experiment), kafka_result);
  if (is_live()) return;
  EXPECT_NE(observe_without(feature, experiment), kafka_result);
}

}  // namespace tarry::sim
