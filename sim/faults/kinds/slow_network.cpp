// The fault "slow-network" raises the one-way latency of every connection.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_slow_network(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Duration latency = fault.plan().latency;
  if (latency <= testbed.scenario().latency) return;
  fault.heal = testbed.network().add_latency(latency, [&fault, &testbed, latency] {
    fault.took_effect = true;
    testbed.add_event(
        props::NetworkSlow{testbed.now(), fault.planned_end(), Network::with_max_jitter(latency)});
  });
}

}  // namespace tarry::sim
