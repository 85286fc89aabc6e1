#include "sim/faults/active_fault.hpp"
#include "sim/scenario/engine_settings.hpp"
#include "sim/scenario/route_targets.hpp"

namespace tarry::sim {

void inject_slow_network(ActiveFault& active_fault) {
  const Duration latency = active_fault.fault.latency;
  const Scenario& scenario = *active_fault.testbed.scenario;
  active_fault.mark_as_outage();
  // A request can wait out an earlier one, so four crossings may be enough for it to time out.
  active_fault.line().effects.may_lose_acks = 4 * latency >= client_timeouts(scenario.config.kafka).request;
  for (const Route& route : scenario.config.routes) {
    // A request may have to connect first, and a heartbeat has only half of the time to spare.
    if (!targets_url(route) || 4 * Network::with_max_jitter(latency) < route.timeout) continue;
    active_fault.line().effects.cuts_off_receivers = true;
    active_fault.line().effects.routes_with_lost_acks.insert(route.name);
  }
  active_fault.line().effects.max_transit_time = Network::with_max_jitter(latency);
  active_fault.took_effect = latency > scenario.latency;
  Simulation::current().network().add_latency(latency);
  active_fault.heal = [latency] { Simulation::current().network().remove_latency(latency); };
}

}  // namespace tarry::sim
