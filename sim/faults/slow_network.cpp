#include "engine/core/target.hpp"
#include "engine/kafka/properties.hpp"
#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_slow_network(Injection& injection) {
  const Duration latency = injection.fault.latency;
  const Scenario& scenario = *injection.world.scenario;
  injection.mark_as_outage();
  // A request can wait out an earlier one, so four crossings may be enough for it to time out.
  injection.line().effects.leaves_unanswered = 4 * latency >= kafka::timeouts(scenario.config.kafka).request;
  for (const Route& route : scenario.config.routes) {
    // A request may have to connect first, and a heartbeat has only half of the time to spare.
    if (!has_url_target(route) || 4 * Network::with_most_jitter(latency) < route.timeout) continue;
    injection.line().effects.cuts_off_peers = true;
    injection.line().effects.unanswered_routes.insert(route.name);
  }
  injection.line().effects.in_transit = Network::with_most_jitter(latency);
  injection.took_effect = latency > scenario.latency;
  Simulation::current().network().add_latency(latency);
  injection.heal = [latency] { Simulation::current().network().remove_latency(latency); };
}

}  // namespace tarry::sim
