#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/cluster/corrections/corrections.hpp"
#include "sim/cluster/front.hpp"
#include "sim/cluster/mock.hpp"
#include "sim/cluster/witness.hpp"

namespace tarry::sim {

struct ClusterPlan {
  struct Topic {
    std::string name;
    std::int32_t partitions;
    std::int32_t final_partitions;  ///< After every expansion.
  };

  int brokers = 3;
  std::vector<Topic> topics{};
  std::vector<std::string> groups{};
  std::set<Correction> without{};  ///< For the tests that show what each correction is for.
};

/// The mock cluster behind its corrections. It runs in the process of the fiber that makes it, its calls
/// are for that process's fibers, and it must outlive the simulation's `run`.
class Cluster {
 public:
  Cluster(const ClusterPlan& plan, Witness& witness);

  [[nodiscard]] const std::string& bootstrap_servers() const { return mock_.bootstrap_servers(); }
  [[nodiscard]] Port port(BrokerId broker) const { return mock_.port(broker); }

  /// Puts a layer in front of all the others.
  void intercept(std::unique_ptr<Layer> layer);

  /// Clients learn of it from their next Metadata.
  void grow(const std::string& topic, std::int32_t partitions) {
    topology_.topics.at(topic).visible = partitions;
  }

  /// Outages of one broker may overlap: it is back when each has had its `start_broker`.
  /// Returns false if it was down already.
  bool stop_broker(BrokerId broker, bool failover);
  void start_broker(BrokerId broker);
  /// Whether a transaction that writes to the topic would need this broker.
  [[nodiscard]] bool serves_transactions_to(BrokerId broker, const std::string& topic) const;

 private:
  struct Broker {
    Front front;
    int outages = 0;
    bool replaced = false;  ///< Whatever it leads should move to a broker that is up.
  };

  Broker& broker(BrokerId id) { return brokers_.at(static_cast<std::size_t>(id) - 1); }
  void create_topics_and_groups(const ClusterPlan& plan);
  void add_layers(const ClusterPlan& plan, Witness& witness);
  void move_leaders();

  Mock mock_;
  Topology topology_;
  std::vector<std::unique_ptr<Layer>> layers_;  ///< From the mock outwards.
  std::deque<Broker> brokers_;
  bool fails_over_;
};

}  // namespace tarry::sim
