#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/world/instances.hpp"
#include "sim/world/ledger.hpp"
#include "sim/world/receivers.hpp"

namespace tarry::sim {

/// Everything that a scenario sets up and that its faults act on. Made on a fiber, it starts the cluster,
/// the instances and the workloads, and must outlive the simulation's `run`.
struct World {
  World(const Scenario& played, props::History& written);

  const Scenario* scenario;
  props::History* history;
  Ledger ledger;
  Receivers receivers;
  Cluster cluster;
  Instances instances;
  std::size_t unfinished_workloads;
};

}  // namespace tarry::sim
