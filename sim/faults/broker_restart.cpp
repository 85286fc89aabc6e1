#include "sim/faults/active_fault.hpp"

namespace tarry::sim {

void inject_broker_restart(ActiveFault& active_fault) {
  const BrokerId broker{active_fault.fault.broker};
  Cluster& cluster = active_fault.testbed.cluster;
  active_fault.mark_as_outage();
  active_fault.took_effect = cluster.stop_broker(broker, active_fault.fault.failover);
  props::FaultEffects& effects = active_fault.line().effects;
  for (const Route& route : active_fault.testbed.scenario->config.routes) {
    // After a failover, it serves nothing.
    if (effects.outlasts_session && route.schedule != Schedule::none &&
        cluster.serves_transactions_to(broker, route.store))
      effects.routes_without_store.insert(route.name);
  }
  active_fault.heal = [&cluster, broker] { cluster.start_broker(broker); };
}

}  // namespace tarry::sim
