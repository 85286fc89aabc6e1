#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/cluster/broker_listener.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/features/features.hpp"
#include "sim/cluster/mock.hpp"

namespace tarry::sim {

struct ClusterOptions {
  struct Topic {
    std::string name;
    std::int32_t partitions;
    std::int32_t final_partitions;  ///< After every expansion.
  };

  int brokers = 3;
  std::vector<Topic> topics{};
  std::vector<std::string> groups{};
  std::set<BrokerFeature> without{};  ///< For the tests that show what each correction is for.
};

/// The mock cluster behind its corrections. It runs in the process of the fiber that makes it, its calls
/// are for that process's fibers, and it must outlive the simulation's `run`.
class Cluster {
 public:
  Cluster(const ClusterOptions& plan, BrokerObserver& observer);

  [[nodiscard]] const std::string& bootstrap_servers() const { return mock_.bootstrap_servers(); }
  [[nodiscard]] Port port(BrokerId broker) const { return mock_.port(broker); }

  /// Puts a layer in front of all the others.
  void intercept(std::unique_ptr<Interceptor> layer);

  /// Clients learn of it from their next Metadata.
  void grow(const std::string& topic, std::int32_t partitions) {
    state_.topics.at(topic).visible = partitions;
  }

  /// Outages of one broker may overlap: it is back when each has had its `start_broker`.
  /// Returns false if it was down already.
  bool stop_broker(BrokerId broker, bool failover);
  void start_broker(BrokerId broker);
  /// Whether a transaction that writes to the topic would need this broker.
  [[nodiscard]] bool serves_transactions_to(BrokerId broker, const std::string& topic) const;

 private:
  struct Broker {
    BrokerListener front;
    int outages = 0;
    bool replaced = false;  ///< Whatever it leads should move to a broker that is up.
  };

  Broker& broker(BrokerId id) { return brokers_.at(static_cast<std::size_t>(id) - 1); }
  void create_topics_and_groups(const ClusterOptions& plan);
  void add_layers(const ClusterOptions& plan, BrokerObserver& observer);
  void move_leaders();

  Mock mock_;
  ClusterState state_;
  std::vector<std::unique_ptr<Interceptor>> layers_;  ///< From the mock outwards.
  std::deque<Broker> brokers_;
  bool fails_over_;
};

}  // namespace tarry::sim
