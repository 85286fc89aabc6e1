#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "sim/cluster/features/features.hpp"

// Each conformance test makes one observation of a cluster, and says what Apache Kafka gives. With
// TARRY_LIVE_BROKERS set, that is held against those brokers. Otherwise it is held against the corrected
// mock, and the mock without the correction in question must give something else.
namespace tarry::sim {

/// A connection to one broker.
class Link {
 public:
  virtual ~Link() = default;
  virtual void send(const std::string& frame) = 0;
  /// The next frame, without its size.
  virtual std::string receive() = 0;
  [[nodiscard]] virtual bool has_reply() = 0;
  [[nodiscard]] virtual bool is_dropped() { return false; }
};

/// Three brokers, a topic of one partition that can grow to three, and a group.
class TestCluster {
 public:
  virtual ~TestCluster() = default;
  virtual std::unique_ptr<Link> connect(BrokerId broker) = 0;
  virtual void grow(std::int32_t partitions) = 0;
  virtual void stop(BrokerId broker) = 0;
  virtual void start(BrokerId broker) = 0;
  /// Long enough for a request to reach its broker.
  virtual void wait_a_moment() = 0;

  std::string topic = "t";
  std::string group = "g";
};

bool is_live();
void visit_kafka(const std::function<void(TestCluster&)>& visit);
void visit_mock(std::set<BrokerFeature> without, const std::function<void(TestCluster&)>& visit);

/// On Kafka or on the corrected mock, whichever is under test.
template <typename Observe>
auto observed(Observe observe) {
  std::invoke_result_t<Observe, TestCluster&> observation{};
  const auto visit = [&](TestCluster& site) { observation = observe(site); };
  is_live() ? visit_kafka(visit) : visit_mock({}, visit);
  return observation;
}

template <typename Observe>
auto without(BrokerFeature correction, Observe observe) {
  std::invoke_result_t<Observe, TestCluster&> observation{};
  visit_mock({correction}, [&](TestCluster& site) { observation = observe(site); });
  return observation;
}

template <typename Observe>
void expect_like_kafka(BrokerFeature correction, Observe observe,
                       const std::invoke_result_t<Observe, TestCluster&>& kafka) {
  EXPECT_EQ(observed(observe), kafka);
  if (is_live()) return;
  EXPECT_NE(without(correction, observe), kafka);
}

}  // namespace tarry::sim
