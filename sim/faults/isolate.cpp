#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_isolate(Injection& injection) {
  const Fault& fault = injection.fault;
  Network::Link link{.host = &injection.world.instances.host(fault.instance), .port = std::nullopt};
  if (fault.broker != 0) link.port = injection.world.cluster.port(BrokerId{fault.broker});
  injection.line().effects = {
      .silences_instance = true, .cuts_off_kafka = true, .cuts_off_peers = fault.broker == 0};
  injection.took_effect = injection.world.instances.process(fault.instance) != nullptr;
  Simulation::current().network().cut(link);
  injection.heal = [&injection, link] {
    injection.took_effect |= injection.world.instances.process(injection.fault.instance) != nullptr;
    Simulation::current().network().mend(link);
  };
}

}  // namespace tarry::sim
