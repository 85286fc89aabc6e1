#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_broker_restart(Injection& injection) {
  const BrokerId broker{injection.fault.broker};
  Cluster& cluster = injection.world.cluster;
  injection.mark_as_outage();
  injection.took_effect = cluster.stop_broker(broker, injection.fault.failover);
  props::Effects& effects = injection.line().effects;
  for (const Route& route : injection.world.scenario->config.routes) {
    // After a failover, it serves nothing.
    if (effects.outlasts_session && route.schedule != Schedule::none &&
        cluster.serves_transactions_to(broker, route.store))
      effects.storeless_routes.insert(route.name);
  }
  injection.heal = [&cluster, broker] { cluster.start_broker(broker); };
}

}  // namespace tarry::sim
