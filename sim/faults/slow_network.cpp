#include "engine/kafka/properties.hpp"
#include "sim/faults/injection.hpp"

namespace tarry::sim {

void inject_slow_network(Injection& injection) {
  const Duration latency = injection.fault.latency;
  const Scenario& scenario = *injection.world.scenario;
  injection.mark_as_outage();
  // A request can wait out an earlier one, so four crossings may be enough for it to time out.
  injection.line().effects.leaves_unanswered = 4 * latency >= kafka::timeouts(scenario.config.kafka).request;
  injection.line().effects.in_transit = Network::with_most_jitter(latency);
  injection.took_effect = latency > scenario.latency;
  Simulation::current().network().add_latency(latency);
  injection.heal = [latency] { Simulation::current().network().remove_latency(latency); };
}

}  // namespace tarry::sim
