#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>

#include "sim/cluster/broker_listener.hpp"
#include "sim/cluster/fault_hook.hpp"

namespace tarry::sim {

/// For a cluster that nobody watches.
struct NoObserver final : BrokerObserver, ObstacleObserver {};

/// The simulated Kafka cluster. Start here to understand this folder.
///
///     client -> BrokerListener -> Router -> fault hooks -> logs/, groups/ or transactions/
///
/// The router decodes each request once, and hands it to its one owner. Transactions call the other two
/// owners, and groups look up topics. The logs keep their record batches in librdkafka's mock cluster. Each
/// owner tells the observers what it saw.
///
/// Construct the cluster on a fiber. It runs in that fiber's process, and only that process's fibers may call
/// it. Only one fiber runs at a time, so nothing here needs a lock, but the state can change whenever a fiber
/// blocks. The cluster and the observers must all outlive the call of `Simulation::run`.
class Cluster {
 public:
  Cluster(ClusterOptions options, BrokerObserver& observer, ObstacleObserver& obstacles);
  ~Cluster();

  [[nodiscard]] std::string bootstrap_servers() const;
  [[nodiscard]] Port port(BrokerId broker) const { return brokers_.port(broker); }
  /// The names of the requests that clients have sent, and that the cluster does not carry out.
  [[nodiscard]] const std::set<std::string>& unsupported_requests() const;

  /// The hook stays for the rest of the run.
  void add_hook(std::unique_ptr<FaultHook> hook);
  /// Does nothing if the topic exists, as it may if the brokers create topics on first use.
  void create_topic(const ClusterOptions::Topic& topic);

  /// Deletes the topic and its committed offsets. Returns its partition count, or 0 if it did not exist.
  std::int32_t delete_topic(const std::string& name);

  /// Raises the topic's partition count. Does nothing if it has that many already, or does not exist.
  void grow(const std::string& topic, std::int32_t partitions);
  /// Makes every stable group rebalance, as if a member had joined and left again. Returns false if there is
  /// none.
  bool rebalance_groups();

  /// Closes the broker's connections and refuses new ones. With `failover`, the partitions that it leads and
  /// the groups that it coordinates move to other brokers. Returns false if the broker was down already.
  bool stop_broker(BrokerId broker, bool failover);
  /// Ends one outage. Outages of a broker may overlap, and the broker is back when all of them have ended.
  void start_broker(BrokerId broker);

 private:
  struct Parts;

  BrokerListener& listener(BrokerId broker) { return listeners_.at(static_cast<std::size_t>(broker) - 1); }
  void move_leaders();

  Brokers brokers_;
  std::unique_ptr<Parts> parts_;
  std::deque<BrokerListener> listeners_;
};

}  // namespace tarry::sim
