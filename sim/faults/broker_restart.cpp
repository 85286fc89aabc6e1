#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_broker_restart(Injection& injection) {
  const BrokerId broker{injection.fault.broker};
  Cluster& cluster = injection.world.cluster;
  injection.mark_as_outage();
  injection.took_effect = cluster.stop_broker(broker, injection.fault.failover);
  injection.heal = [&cluster, broker] { cluster.start_broker(broker); };
}

}  // namespace tarry::sim
