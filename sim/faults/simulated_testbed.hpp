#pragma once

#include <filesystem>
#include <memory>

#include "sim/cluster/cluster.hpp"
#include "sim/faults/run_environment.hpp"
#include "sim/faults/testbed.hpp"
#include "sim/faults/workload_pauses.hpp"
#include "sim/recorder/history_recorder.hpp"
#include "sim/recorder/obstacle_recorder.hpp"
#include "sim/recorder/receivers.hpp"
#include "sim/runtime/simulation.hpp"
#include "sim/subjects/simulated_driver.hpp"

namespace tarry::sim {

/// Everything that a simulated run sets up: the recorder, the receivers, the cluster, the instances and the
/// workloads. The constructor starts them all.
///
/// Construct and call the testbed on the simulation's main fiber. The other fibers refer to it, so it must
/// outlive `Simulation::run`.
class SimulatedTestbed final : public Testbed {
 public:
  /// For a cluster that serves real clients. What the brokers see is then not recorded.
  struct Serving {
    std::vector<Port> ports;
    Duration wall_at_start;
  };

  /// The first two arguments must outlive the testbed. Events are appended to `history` as they happen.
  /// Instance N keeps its files in `folder`/N.
  SimulatedTestbed(const Scenario& scenario, props::History& history, const std::filesystem::path& folder,
                   const std::optional<Serving>& serving = {});

  [[nodiscard]] const Scenario& scenario() const override { return *scenario_; }
  [[nodiscard]] Instant start_of(const Fault& planned) const override { return planned.at; }
  [[nodiscard]] Instant now() const override { return environment_.now(); }
  Nodes& nodes() override { return nodes_; }
  std::size_t add_event(props::Event event) override;
  props::Event& event(std::size_t index) override { return history_->at(index); }
  [[nodiscard]] const props::History& history() const { return *history_; }
  void grow_topic(const std::string& topic, std::int32_t partitions) override;
  void force_rebalance(std::function<void()> on_effect) override;
  BrokerOutage restart_broker(BrokerRestart restart) override;

  // The rest exists only in a simulation. A fault that uses it cannot run live.
  Cluster& cluster() { return cluster_; }
  Network& network() { return simulation_->network(); }
  Receivers& receivers() { return receivers_; }
  HistoryRecorder& recorder() { return recorder_; }
  WorkloadPauses& workload_pauses() { return workload_pauses_; }
  [[nodiscard]] const SimulatedDriver& driver() const { return *driver_; }
  [[nodiscard]] Host& host_of(int instance) const { return driver_->host(instance); }
  /// Whether every record of every workload has been acknowledged.
  [[nodiscard]] bool workloads_are_done() const { return unfinished_workloads_ == 0; }
  /// `on_success` is called if the command ends without an error.
  void start_command(const std::string& line, std::function<void()> on_success);
  [[nodiscard]] bool commands_are_done() const { return running_commands_ == 0; }

 private:
  void on_instance_change(int instance, Nodes::State state, std::string detail);
  void excuse_exit_after_fencing(int instance);
  void start_workload(std::size_t index);

  const Scenario* scenario_;
  props::History* history_;
  Simulation* simulation_;
  RunEnvironment environment_;
  HistoryRecorder recorder_;
  ObstacleRecorder obstacle_recorder_;
  NoObserver no_observer_;
  Receivers receivers_;
  Cluster cluster_;
  std::unique_ptr<SimulatedDriver> driver_;
  std::map<int, int> failures_;  ///< By instance.
  Nodes nodes_;
  WorkloadPauses workload_pauses_;
  std::size_t unfinished_workloads_;
  std::size_t running_commands_ = 0;
};

}  // namespace tarry::sim
