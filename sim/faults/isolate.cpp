#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_isolate(ActiveFault& active_fault) {
  const Fault& fault = active_fault.fault;
  Network::Link link{.host = &active_fault.testbed.instances.host(fault.instance), .port = std::nullopt};
  if (fault.broker != 0) link.port = active_fault.testbed.cluster.port(BrokerId{fault.broker});
  active_fault.line().effects = {
      .may_lose_commits = true, .cuts_off_kafka = true, .cuts_off_receivers = fault.broker == 0};
  active_fault.took_effect = active_fault.testbed.instances.process(fault.instance) != nullptr;
  Simulation::current().network().cut(link);
  active_fault.heal = [&active_fault, link] {
    active_fault.took_effect |=
        active_fault.testbed.instances.process(active_fault.fault.instance) != nullptr;
    Simulation::current().network().heal(link);
  };
}

}  // namespace tarry::sim
