#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "props/history/history.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/subjects/nodes.hpp"

namespace tarry::sim {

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
  /// The time from which a fault that is injected now counts its `for`. A live run may inject it a little
  /// late.
  [[nodiscard]] virtual Instant start_of(const Fault& planned) const = 0;
  [[nodiscard]] virtual Instant now() const = 0;
  virtual Nodes& nodes() = 0;

  /// Adds an event to the history, and returns the index by which `event` finds it.
  virtual std::size_t add_event(props::Event event) = 0;
  /// The event may be changed until the run ends. The reference is valid only until the history next grows.
  virtual props::Event& event(std::size_t index) = 0;

  /// Adds an event that lasts, and returns the function that ends it.
  template <typename T>
  std::function<void()> begin(T lasting) {
    return [this, index = add_event(std::move(lasting))] { std::get<T>(event(index)).until = now(); };
  }

  /// Raises the topic's partition count to `partitions`.
  virtual void grow_topic(const std::string& topic, std::int32_t partitions) = 0;
  /// Makes every route's group rebalance. `on_effect` is called, now or later, if some group is affected.
  virtual void force_rebalance(std::function<void()> on_effect) = 0;
  /// Stops a broker now, and keeps it down until `restart.until`.
  virtual BrokerOutage restart_broker(BrokerRestart restart) = 0;
};

}  // namespace tarry::sim
