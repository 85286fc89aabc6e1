#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "props/history/history.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/subjects/nodes.hpp"

namespace tarry::sim {

/// The ways in which simulated and live runs record the same fault differently.
struct BackendTraits {
  /// Whether the history shows each expulsion from a group. If it does not, a broker's outage has to excuse
  /// the loss of any commit.
  bool records_expulsions;
  /// Whether targets other than Kafka can exist, from which a fault could cut an instance off.
  bool has_receivers;
  /// Whether a freeze excuses anything when its instance was not running.
  bool excuses_ineffective_freeze;
  /// Whether a fault's `for` counts from the moment of its injection, which may be a little after its `at`.
  bool times_faults_from_injection;
};

/// Everything that one run sets up, as a fault sees it: the instances, the Kafka cluster and the history.
///
/// SimulatedTestbed and LiveTestbed implement this interface, so a fault that uses nothing else works in both
/// kinds of run. Not thread-safe. A failure is thrown as HarnessError, possibly from a later call.
class Testbed {
 public:
  struct BrokerRestart {
    int broker;
    bool failover;  ///< Whether other brokers take over its partitions and groups.
    Instant until;
    /// A real broker is back some time after `until`. This is called with that time, once it is known.
    std::function<void(Instant)> on_back_late;
  };
  struct BrokerOutage {
    bool was_up;
    /// The caller must call this at `until`. It is empty if the testbed starts the broker by itself.
    std::function<void()> start_broker;
  };

  Testbed() = default;
  Testbed(const Testbed&) = delete;
  Testbed& operator=(const Testbed&) = delete;
  virtual ~Testbed() = default;

  [[nodiscard]] virtual const Scenario& scenario() const = 0;
  [[nodiscard]] virtual BackendTraits traits() const = 0;
  [[nodiscard]] virtual Instant now() const = 0;
  virtual Nodes& nodes() = 0;

  /// Adds a fault to the history, and returns the index by which `fault_event` finds it.
  virtual std::size_t add_fault_event(props::Fault event) = 0;
  /// The event may be changed until the run ends. The reference is valid only until the history next grows.
  virtual props::Fault& fault_event(std::size_t index) = 0;

  /// Raises the topic's partition count to `partitions`.
  virtual void grow_topic(const std::string& topic, std::int32_t partitions) = 0;
  /// Makes every route's group rebalance. `on_effect` is called, now or later, if some group is affected.
  virtual void force_rebalance(std::function<void()> on_effect) = 0;
  /// Stops a broker now, and keeps it down until `restart.until`.
  virtual BrokerOutage restart_broker(BrokerRestart restart) = 0;
  /// Whether a transaction that writes to the topic is known to need this broker.
  [[nodiscard]] virtual bool transactions_need(int broker, const std::string& topic) const = 0;
};

}  // namespace tarry::sim
