// The fault "isolate" cuts an instance's host off from one broker or, if it names none, from everything.

#include "sim/faults/active_fault.hpp"
#include "sim/faults/simulated_testbed.hpp"

namespace tarry::sim {

void inject_isolate(ActiveFault& fault, SimulatedTestbed& testbed) {
  const Fault& plan = fault.plan();
  Network::Link link{.host = &testbed.host_of(plan.instance), .port = std::nullopt};
  if (plan.broker != 0) link.port = testbed.cluster().port(BrokerId{plan.broker});
  fault.effects() = {
      .may_lose_commits = true, .cuts_off_kafka = true, .cuts_off_receivers = plan.broker == 0};
  fault.took_effect = testbed.nodes().is_running(plan.instance);
  testbed.network().cut(link);
  fault.heal = [&fault, &testbed, link] {
    // The instance may have started while its host was cut off.
    fault.took_effect |= testbed.nodes().is_running(fault.plan().instance);
    testbed.network().heal(link);
  };
}

}  // namespace tarry::sim
