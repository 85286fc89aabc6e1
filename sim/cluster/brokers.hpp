#pragma once

#include <string_view>
#include <vector>

#include "sim/cluster/broker_observer.hpp"
#include "sim/cluster/cluster_options.hpp"
#include "sim/cluster/obstacle_observer.hpp"
#include "sim/protocol/messages/metadata.hpp"
#include "sim/runtime/simulation.hpp"

namespace tarry::sim {

using protocol::BrokerId;
using protocol::Error;

/// Who sent a request, to which broker, and in which version.
struct Caller {
  ClientInfo client{};
  BrokerId broker{};
  protocol::Version version = 0;
};

/// What the logs, the groups and the transactions share: which brokers are up, their settings and clock, and
/// the observers.
class Brokers {
 public:
  Brokers(ClusterOptions options, BrokerObserver& observer, ObstacleObserver& obstacles);

  [[nodiscard]] const ClusterOptions& options() const { return options_; }
  [[nodiscard]] BrokerObserver& observer() const { return *observer_; }
  [[nodiscard]] ObstacleObserver& obstacles() const { return *obstacles_; }
  [[nodiscard]] static Instant now() { return Simulation::current().now(); }
  [[nodiscard]] WallTime wall_time() const { return WallTime{options_.wall_at_start + now()}; }

  [[nodiscard]] const std::vector<BrokerId>& all() const { return all_; }
  [[nodiscard]] const std::vector<BrokerId>& up() const { return up_; }
  [[nodiscard]] bool is_up(BrokerId broker) const { return states_.at(index_of(broker)).outages == 0; }
  [[nodiscard]] Port port(BrokerId broker) const { return options_.ports.at(index_of(broker)); }
  [[nodiscard]] protocol::BrokerAddress address(BrokerId broker) const;

  /// The first leader or coordinator of something. The seed chooses a broker for the name, and each further
  /// index gets the next broker.
  [[nodiscard]] BrokerId place(std::string_view name, std::int32_t index = 0) const;
  /// The broker itself, unless it is down with failover. Its work then goes to the others in turn.
  BrokerId successor_of(BrokerId broker);

  /// Outages of a broker may overlap. It is up again when each has been ended.
  void begin_outage(BrokerId broker, bool failover);
  void end_outage(BrokerId broker);

 private:
  struct State {
    int outages = 0;
    bool fails_over = false;
  };

  static std::size_t index_of(BrokerId broker) { return static_cast<std::size_t>(broker) - 1; }
  void list_brokers_that_are_up();

  ClusterOptions options_;
  BrokerObserver* observer_;
  ObstacleObserver* obstacles_;
  std::vector<State> states_;
  std::vector<BrokerId> all_;
  std::vector<BrokerId> up_;
  std::size_t failovers_ = 0;
};

}  // namespace tarry::sim
