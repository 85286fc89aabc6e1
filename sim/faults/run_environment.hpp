#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "sim/subjects/nodes.hpp"
#include "sim/workload/generator.hpp"

namespace tarry::sim {

/// A run's clock, random numbers and history. Both testbeds use this to set up their instances and workloads
/// in the same way.
struct RunEnvironment {
  Duration wall_at_start;  ///< Since the epoch.
  std::function<Instant()> now;
  std::function<void(Instant)> sleep_until;
  /// The random stream with this name, under the run's seed.
  std::function<Random(std::string_view name)> random;
  /// Adds an event to the history.
  std::function<void(props::Event)> write;

  /// A callback for Nodes that writes each change into the history.
  [[nodiscard]] Nodes::ChangeCallback instance_change_writer() const;
  /// The context for `scenario.workloads[index]`, whose producer connects to `bootstrap_servers`. The
  /// scenario must outlive the context.
  [[nodiscard]] WorkloadContext workload_context(const Scenario& scenario, std::size_t index,
                                                 const std::string& bootstrap_servers) const;
};

/// The name of a workload's random stream, and of its simulated host.
std::string workload_name(std::size_t index);

}  // namespace tarry::sim
