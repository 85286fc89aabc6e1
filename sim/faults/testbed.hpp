#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/recorder/history_recorder.hpp"
#include "sim/recorder/receivers.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/subjects/nodes.hpp"

namespace tarry::sim {

/// Everything that a scenario sets up and that its faults act on. Made on a fiber, it starts the cluster,
/// the instances and the workloads, and must outlive the simulation's `run`.
struct Testbed {
  Testbed(const Scenario& output, props::History& written);

  const Scenario* scenario;
  props::History* history;
  HistoryRecorder recorder;
  Receivers receivers;
  Cluster cluster;
  Nodes instances;
  std::size_t unfinished_workloads;
};

}  // namespace tarry::sim
