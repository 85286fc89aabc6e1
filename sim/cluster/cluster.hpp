#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/cluster/broker_listener.hpp"
#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/features/features.hpp"
#include "sim/cluster/mock_cluster.hpp"

namespace tarry::sim {

/// The brokers, topics and consumer groups with which a simulated cluster starts.
struct ClusterOptions {
  struct Topic {
    std::string name;
    std::int32_t partitions;        ///< At the start of the run.
    std::int32_t final_partitions;  ///< After the run's last expansion.
  };

  int brokers = 3;
  std::vector<Topic> topics{};
  std::vector<std::string> groups{};
  /// Broker features to leave out. The conformance suite uses this to show what each feature changes.
  std::set<BrokerFeature> without{};
};

/// The simulated Kafka cluster. Start here to understand this folder.
///
/// librdkafka's mock cluster stores the records and offsets, and runs the consumer groups. The mock differs
/// from Kafka in ways that would mislead the checks, so clients do not reach it directly. A request goes this
/// way, and its reply comes back the same way:
///
///     client -> BrokerListener -> interceptors of faults -> broker features -> MockCluster
///
/// The broker features (features/features.hpp) add the behaviour that the mock lacks. Two more interceptors
/// among them tell the observers what the brokers saw.
///
/// Construct the cluster on a fiber. It runs in that fiber's process, and only that process's fibers may call
/// it. The cluster and the observers must all outlive the call of `Simulation::run`.
class Cluster {
 public:
  Cluster(const ClusterOptions& options, BrokerObserver& observer, ObstacleObserver& obstacles);

  [[nodiscard]] const std::string& bootstrap_servers() const { return mock_.bootstrap_servers(); }
  [[nodiscard]] Port port(BrokerId broker) const { return mock_.port(broker); }

  /// Adds an interceptor for the rest of the run. It sees each request before all those that were added
  /// earlier.
  void intercept(std::unique_ptr<Interceptor> interceptor);

  /// Expands the topic to `partitions`, which must not exceed its `final_partitions`. Each client learns of
  /// the expansion from its next Metadata request.
  void grow(const std::string& topic, std::int32_t partitions) {
    state_.topics.at(topic).partition_count = partitions;
  }

  /// Closes the broker's connections and refuses new ones. With `failover`, the partitions that it leads and
  /// the groups that it coordinates move to other brokers. Returns false if the broker was down already.
  bool stop_broker(BrokerId broker, bool failover);
  /// Ends one outage. Outages of a broker may overlap, and the broker is back when all of them have ended.
  void start_broker(BrokerId broker);

 private:
  struct Broker {
    BrokerListener listener;
    int outages = 0;           ///< The broker is up while this is zero.
    bool failed_over = false;  ///< Its partitions and groups should move to brokers that are up.
  };

  Broker& broker(BrokerId id) { return brokers_.at(static_cast<std::size_t>(id) - 1); }
  void create_topics_and_groups(const ClusterOptions& options);
  void add_interceptors(const ClusterOptions& options, BrokerObserver& observer);
  void move_leaders();
  void report_leaders();

  ObstacleObserver* obstacles_;
  MockCluster mock_;
  ClusterState state_;
  std::vector<std::unique_ptr<Interceptor>> interceptors_;  ///< The first is next to the mock.
  std::deque<Broker> brokers_;
  bool has_failover_;
};

}  // namespace tarry::sim
